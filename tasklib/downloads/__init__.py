"""Reading files by their URL or path: the `Load` object, and the one policy for retries and the cache."""
