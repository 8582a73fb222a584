"""A client of a daemon that asks for tokens."""
import contextlib
import http.client
import signal

from programs import PATIENCE_S, wait_for
from web import Api, WebSocket
from wire import Peer

SPHERE = {"center": {}, "radius": 100}


class Site:
    """A daemon that asks for tokens, and one way to reach it."""

    def __init__(self, daemon, transport, keys, peers):
        self.daemon, self.transport, self.keys, self.peers = daemon, transport, keys, peers
        self.tls = keys.context() if "tls" in transport else None

    def open(self):
        is_web = "websocket" in self.transport
        peer = (WebSocket(self.daemon.http_address, tls=self.tls) if is_web else Peer(self.daemon.address, self.tls))
        return self.peers.enter_context(contextlib.closing(peer))

    def hello(self, role, token, **fields):
        return self.open().send(hello={"protocol_version": 1, "role": f"ROLE_{role.upper()}", "world": "w",
                                       "token": token, **fields})

    def join(self, role, view=None, world="w", **claims):
        return self.open().greet(role, token=self.keys.token(role, worlds=[world], **claims), view=view, world=world)

    def ask(self, token, method, url, body=None, status=200):
        with contextlib.closing(Api(self.daemon)) as api:
            if self.tls:
                api.connection = http.client.HTTPSConnection(self.daemon.http_address, timeout=PATIENCE_S,
                                                             context=self.tls)
            return api.ask(method, url, body, status, {"Authorization": f"Bearer {token}"} if token else {})

    def reload(self):
        before = self.daemon.log.count("reloaded")
        self.daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.daemon.log.count("reloaded") > before, "the reload")
