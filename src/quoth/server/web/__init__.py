"""The web page: where a person sees, reviews and trusts the memory."""
