"""Seats, sockets, pages and the hosts that serve them."""
