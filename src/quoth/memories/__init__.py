"""Operations on memories: remember, read, close, supersede, approve and share."""
