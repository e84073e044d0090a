"""The leak check: keeps a draft from giving the backstage away."""
