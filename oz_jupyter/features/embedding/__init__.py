"""The assistant inside a researcher's own web page, with that page's tools and state."""
