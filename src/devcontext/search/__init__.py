"""Finding memories: the index, the ranking, and the view of the store that one request sees."""
