"""Asking GitHub who someone is."""

import os
from dataclasses import dataclass
from typing import Self

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from httpx2 import HTTPError

from quoth.model.errors import Invalid, Unavailable

_SITE, _API = "https://github.com", "https://api.github.com"


@dataclass(frozen=True)
class GitHub:
    """The server's GitHub OAuth app. It asks for no scope, and keeps no GitHub token."""

    client_id: str
    client_secret: str
    site: str
    callback: str

    @classmethod
    def from_environment(cls, callback: str) -> Self | None:
        id, secret, site = (
            os.environ.get(f"QUOTH_GITHUB_{name}", "").strip()
            for name in ("CLIENT_ID", "CLIENT_SECRET", "URL")
        )
        if bool(id) != bool(secret):
            raise Invalid("Set both QUOTH_GITHUB_CLIENT_ID and QUOTH_GITHUB_CLIENT_SECRET.")
        return cls(id, secret, site.rstrip("/") or _SITE, callback) if id else None

    def sign_in_url(self, state: str, verifier: str) -> str:
        with self._client() as client:
            endpoint = f"{self.site}/login/oauth/authorize"
            return client.create_authorization_url(endpoint, state, verifier)[0]

    def account_id(self, code: str, verifier: str) -> str:
        api = _API if self.site == _SITE else f"{self.site}/api/v3"  # GitHub Enterprise Server
        try:
            with self._client() as client:
                endpoint = f"{self.site}/login/oauth/access_token"
                client.fetch_token(endpoint, code=code, code_verifier=verifier)
                return str(int(client.get(f"{api}/user").raise_for_status().json()["id"]))
        except AuthlibBaseError as error:
            raise Invalid(f"GitHub refused the sign-in ({error.error}). Try again.") from error
        except (HTTPError, ValueError, KeyError) as error:
            raise Unavailable("GitHub did not say who you are. Try again later.") from error

    def _client(self) -> OAuth2Client:
        return OAuth2Client(
            self.client_id,
            self.client_secret,
            token_endpoint_auth_method="client_secret_post",
            redirect_uri=self.callback,
            code_challenge_method="S256",
            timeout=8,
        )
