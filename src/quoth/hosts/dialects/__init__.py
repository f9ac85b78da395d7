"""One module for each host, with its `DIALECT`: from payload to moment, and reply to answer."""
