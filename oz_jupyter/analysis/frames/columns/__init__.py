"""The one declaration of every frame. Nothing here needs pandas, so that a server can use it."""
