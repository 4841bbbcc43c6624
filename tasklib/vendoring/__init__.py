"""Writing and serving the static folder that a page needs. This runs on CPython only, with Node.js beside it."""
