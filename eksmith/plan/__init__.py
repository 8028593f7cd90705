"""`eksmith plan`: every stack planned at once, at any stage, with the risks named."""
