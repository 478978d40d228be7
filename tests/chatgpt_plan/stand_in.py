"""OpenAI's issuer and API on loopback, as strict as its pages on plan usage describe them."""

import base64
import hashlib
import json
import re
import secrets
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

RESOURCE = "https://api.openai.com/v1"
SCOPES = "openid profile email offline_access resource.invoke chatgpt.tokens.use.direct"
UNSUPPORTED = """
background conversation max_output_tokens max_tool_calls metadata moderation multi_agent prompt
prompt_cache_retention safety_identifier temperature top_logprobs top_p truncation user
previous_response_id
""".split()  # noqa: SIM905
MODELS = [
    {"slug": "hidden", "visibility": "hide"},
    {
        "slug": "large",
        "display_name": "Large",
        "visibility": "list",
        "context_window": 272_000,
        "input_modalities": ["text", "image"],
        "supported_reasoning_levels": [{"effort": each} for each in ("low", "high", "ultra")],
    },
    {"slug": "small", "visibility": "list", "context_window": 8000, "input_modalities": ["text"]},
]


@cache
def signing_key(owner):
    return RSAKey.generate_key(2048, {"kid": "one"})


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def delta(text):
    return event("response.output_text.delta", delta=text)


def error(code, **more):
    return {"code": code and f"subscription_sharing_{code}", "message": "Refused", **more}


COMPLETED = event("response.completed", response={"status": "completed", "output": []})


@dataclass
class Raw:
    """Each part is bytes to send, or something to call."""

    parts: list
    status: int = 200
    headers: dict = field(default_factory=dict)


def whole(body, status=200):
    return Raw([json.dumps(body).encode()], status, {"Content-Type": "application/json"})


def refusal(status, code, **more):
    return whole({"error": error(code, **more)}, status)


def streamed(reply):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return Raw([event("response.metadata"), delta(text[:9]), delta(text[9:]), COMPLETED])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_json = self.headers.get("Content-Type") == "application/json"
        fields = json.loads(body or "{}") if is_json else dict(parse_qsl(body or address.query))
        name = re.sub(r"\W+", "_", f"{self.command}{address.path}").lower()
        try:
            answer = self.server.answer(name, fields, self.headers.get("Authorization"))
        except (AssertionError, KeyError) as fault:
            self.server.faults.append(f"{name}: {fault!r}")
            answer = whole({"error": "invalid_request"}, 400)
        self.send_response(answer.status)
        for header in answer.headers.items():
            self.send_header(*header)
        self.end_headers()
        for part in answer.parts:
            part() if callable(part) else self.wfile.write(part)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


class OpenAI(ThreadingHTTPServer):
    """`faults` lists each breach of the protocol. `instead` replaces an endpoint's next answers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.settings = {"issuer": self.url, "baseUrl": f"{self.url}/v1"}
        self.replies, self.requests, self.faults, self.instead = [], [], [], {}
        self.authorisations, self.issued, self.refreshes = [], [], 0
        self.user, self.granted, self.lifetime, self.eligible = "ada", SCOPES, 3600, True
        self.claims, self.callback, self.signer = {}, {}, "openai"
        self.before_refresh = lambda: None
        self.access, self.refresh, self._codes, self._clients = set(), {}, {}, set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def withdraw(self):
        self.access.clear()
        self.refresh.clear()

    def answer(self, name, fields, authorisation):
        if self.instead.get(name):
            return self.instead[name].pop(0)
        if "_v1_" not in name:
            assert authorisation is None, "a public client has no secret"
        elif (authorisation or "").removeprefix("Bearer ") not in self.access:
            return refusal(401, "invalid_user")
        return getattr(self, name, lambda _: Raw([], 404))(fields)

    def get_well_known_openid_configuration(self, _):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
        paths |= {"revocation_endpoint": "revoke", "jwks_uri": "keys"}
        return whole({"issuer": self.url} | {k: f"{self.url}/{v}" for k, v in paths.items()})

    def get_keys(self, _):
        return whole(KeySet([signing_key("openai")]).as_dict(private=False))

    def get_authorize(self, query):
        is_new = query["client_id"] == "dynamic_agent_client"
        assert is_new or query["client_id"] in self._clients
        assert query.get("agent_name_hint") == ("Nova" if is_new else None)
        assert re.fullmatch(r"urn:uuid:[0-9a-f-]{36}", query["ext_agent_host_id"])
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/auth/callback", query["redirect_uri"])
        assert set(query["scope"].split()) == set(SCOPES.split())
        assert (query["response_type"], query["resource"]) == ("code", RESOURCE)
        assert query["code_challenge_method"] == "S256"
        for name in ("state", "nonce", "code_challenge"):
            assert query[name] not in [each[name] for each in self.authorisations]
        self.authorisations.append(query)
        number = len(self.authorisations) - 1
        page = f"""<form action="/consent" method="post"><input hidden name="n" value="{number}">
            <button name="choice" value="allow">Allow</button>
            <button name="choice" value="deny">Cancel</button></form>"""
        return Raw([page.encode()], headers={"Content-Type": "text/html"})

    def post_consent(self, form):
        query = self.authorisations[int(form["n"])]
        back, client = {"error": "access_denied"}, query["client_id"]
        if form["choice"] == "allow":
            back = {"code": secrets.token_urlsafe()}
            if client == "dynamic_agent_client":
                back["client_id"] = client = f"oaiapp_{secrets.token_hex(6)}"
                self._clients.add(client)
            self._codes[back["code"]] = query | {"client_id": client}
        address = urlencode(back | {"state": query["state"]} | self.callback)
        return Raw([], 302, {"Location": f"{query['redirect_uri']}?{address}"})

    def post_token(self, form):
        assert form["resource"] == RESOURCE
        assert not {"scope", "client_secret"} & form.keys()
        if form["grant_type"] == "refresh_token":
            return self._refreshed(form)
        asked = self._codes.pop(form["code"])
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
        assert form["grant_type"] == "authorization_code"
        assert all(form[name] == asked[name] for name in ("client_id", "redirect_uri"))
        if not self.eligible:
            return whole({"error": "invalid_grant"}, 400)
        return self._tokens(form["client_id"], nonce=asked["nonce"])

    def _refreshed(self, form):
        client = self.refresh.pop(form["refresh_token"], None)
        self.before_refresh()
        if client is None:
            self.withdraw()
            return whole({"error": {"code": "refresh_token_reused"}}, 401)
        assert form["client_id"] == client
        self.refreshes += 1
        self.lifetime = 3600
        return self._tokens(client)

    def _tokens(self, client, **more):
        now, header = int(time.time()), {"alg": "RS256", "kid": "one"}
        claims = {"iss": self.url, "aud": client, "sub": self.user, "iat": now, "exp": now + 3600}
        claims |= {"email": f"{self.user}@example.com", **more}
        identity = jwt.encode(header, claims | self.claims, signing_key(self.signer))
        access = jwt.encode(header, {"jti": secrets.token_hex(900)}, signing_key("openai"))
        refresh = f"rt_{secrets.token_urlsafe(40)}"
        self.access.add(access)
        self.refresh[refresh] = client
        self.issued += [access, refresh, identity]
        tokens = {"access_token": access, "refresh_token": refresh, "id_token": identity}
        facts = {"token_type": "Bearer", "expires_in": self.lifetime, "scope": self.granted}
        return whole(tokens | facts)

    def post_revoke(self, form):
        assert form["token_type_hint"] == "refresh_token"
        assert self.refresh.pop(form["token"], form["client_id"]) == form["client_id"]
        return Raw([])

    def get_v1_models(self, _):
        return whole({"models": MODELS})

    def post_v1_responses(self, body):
        assert (body["store"], body["stream"]) == (False, True)
        assert not body.keys() & set(UNSUPPORTED)
        assert body["model"] in ("large", "small")
        assert body.get("reasoning", {}).get("effort") != "ultra"
        roles = [turn["role"] for turn in body["input"]]
        assert roles == ["user", "assistant"] * (len(roles) // 2) + ["user"]
        for part in (part for turn in body["input"][::2] for part in turn["content"]):
            assert part["type"] == "input_text" or part["image_url"].startswith("data:image/")
        self.requests.append(body)
        reply = self.replies.pop(0) if self.replies else {"status": "DONE", "summary": "Fine"}
        return reply if isinstance(reply, Raw) else streamed(reply)

    @property
    def received(self):
        """The newest message of each request."""
        return [body["input"][-1]["content"][-1]["text"] for body in self.requests]
