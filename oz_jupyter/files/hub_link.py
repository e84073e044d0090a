"""Gets a user's link from Oz's service on a JupyterHub."""

import json
import os
import urllib.error
import urllib.request

from oz_jupyter.core.errors import OzError

HUB_URL = "OZ_HUB_URL"


def on_a_hub() -> bool:
    """Return whether this process runs on a JupyterHub that has Oz as a service."""
    return bool(os.environ.get(HUB_URL) and os.environ.get("JUPYTERHUB_API_TOKEN"))


def hub_link() -> str:
    """Ask the Hub's service for this user's link, and return it. Blocks."""
    if not on_a_hub():
        raise OzError(f"Give the link that you were sent. It can be left out only on a JupyterHub that sets {HUB_URL}.")
    service, token = os.environ[HUB_URL].rstrip("/"), os.environ["JUPYTERHUB_API_TOKEN"]
    request = urllib.request.Request(f"{service}/seat")
    request.add_unredirected_header("Authorization", f"token {token}")
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=20) as response:
            return f"{service}/{json.load(response)['route']}"
    except urllib.error.HTTPError as error:
        plain = error.headers.get_content_type() == "text/plain"
        raise OzError(
            error.read().decode() if plain else "The Hub does not let you use this service. Tell whoever runs it."
        ) from None
    except (OSError, ValueError, KeyError):
        raise OzError("The Hub's service does not answer just now. Try again, or tell whoever runs it.") from None
