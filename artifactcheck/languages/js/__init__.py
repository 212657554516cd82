"""JavaScript, read by searching the bytes and parsing only the slices that need a meaning."""
