"""Keys, certificates and tokens, made afresh for each run and without our own code."""
import base64
import datetime
import functools
import hashlib
import hmac
import ipaddress
import json
import secrets
import ssl
import time

import jwt
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

PEM = serialization.Encoding.PEM


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


@functools.cache
def rsa_key():
    """One for all tests, as it is slow to make."""
    return rsa.generate_private_key(65537, 2048)


def public_pem(key):
    return key.public_key().public_bytes(PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


def private_pem(key):
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())


def claims(role="viewer", seconds=3600, **more):
    """A claim given as None is left out."""
    given = {"aud": "overanim", "exp": time.time() + seconds, "role": role, "worlds": ["w"], **more}
    return {name: value for name, value in given.items() if value is not None}


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def by_hand(header, body, key=None):
    """For tokens that a careful library will not make. With a key, it signs with HMAC whatever the header says."""
    text = ".".join(base64url(json.dumps(part).encode()) for part in (header, body))
    return f"{text}.{base64url(hmac.digest(key, text.encode(), hashlib.sha256)) if key else ''}"


class Credentials:
    def __init__(self, folder):
        self.secret_file, self.public_file, self.ca_file, self.cert_file, self.key_file = (
            folder / name for name in ("secret", "public.pem", "ca.pem", "cert.pem", "key.pem"))
        self.keys = {"HS256": secrets.token_hex(32), "RS256": rsa_key(), "ES256": new_key()}
        self.secret_file.write_text(self.keys["HS256"] + "\n")
        self.public_file.write_bytes(public_pem(self.keys["RS256"]) + public_pem(self.keys["ES256"]))
        self.auth_flags = ["--auth-secret-file", self.secret_file, "--auth-public-key-file", self.public_file]
        self.tls_flags = ["--tls-cert-file", self.cert_file, "--tls-key-file", self.key_file]
        self.ca_key = new_key()
        self.ca_file.write_bytes(self.sign("a test CA", self.ca_key, x509.BasicConstraints(True, None), 1))
        self.certify()

    def sign(self, name, key, extension, days):
        subject, issuer = (x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, each)])
                           for each in (name, "a test CA"))
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        # From 3.13 on, Python asks for all three.
        is_ca = key is self.ca_key
        builder = (builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
                   .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self.ca_key.public_key()), False)
                   .add_extension(x509.KeyUsage(True, False, False, False, False, is_ca, False, False, False), True))
        return (builder.not_valid_before(now - datetime.timedelta(2)).not_valid_after(now + datetime.timedelta(days))
                .add_extension(extension, is_ca).sign(self.ca_key, hashes.SHA256()).public_bytes(PEM))

    def certify(self, name="localhost", address="127.0.0.1", days=1):
        """Writes a new certificate and key for the daemon."""
        key = new_key()
        names = x509.SubjectAlternativeName([x509.DNSName(name), x509.IPAddress(ipaddress.ip_address(address))])
        self.cert_file.write_bytes(self.sign("a test daemon", key, names, days))
        self.key_file.write_bytes(private_pem(key))

    def context(self):
        return ssl.create_default_context(cafile=self.ca_file)

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.cert_file, self.key_file)
        return context

    def token(self, role="viewer", algorithm="HS256", key=None, header=None, **more):
        return jwt.encode(claims(role, **more), key or self.keys[algorithm], algorithm, header)

    def bad_tokens(self, role):
        """Each would do for this role in the world `w`, but for what its name says."""
        secret = self.keys["HS256"].encode()
        good = self.token(role)
        head, _, signature = self.token(role, worlds=["other"]).split(".")
        return {
            "absent": None,
            "not a JWT": "let-me-in",
            "not JSON": "abcd.abcd.abcd",
            "expired": self.token(role, seconds=-1),
            "without expiry": self.token(role, exp=None),
            "expiry as text": self.token(role, exp="99999999999"),
            "not valid yet": self.token(role, nbf=time.time() + 600),
            "without audience": self.token(role, aud=None),
            "for another audience": self.token(role, aud=["billing"]),
            "without role": self.token(None),
            "unknown role": self.token("root"),
            "without worlds": self.token(role, worlds=None),
            "claim of the wrong type": self.token(role, transforms="yes"),
            "granted_only without sub": self.token(role, granted_only=True),
            "granted_only with sees_all": self.token(role, sub="ana", granted_only=True, sees_all=True),
            "all_worlds as text": self.token(role, worlds=None, all_worlds="true"),
            "world with a NUL": self.token(role, worlds=["w\0x"]),
            "sub with a NUL": self.token(role, sub="ana\0x"),
            "audience with a NUL": self.token(role, aud="overanim\0x"),
            "number too large": self.token(role, serial=10 ** 309),
            "padded": good + "=",
            "spare bits set": good[:-1] + chr(ord(good[-1]) + 1),
            "claims not an object": by_hand({"alg": "HS256"}, [claims(role)], secret),
            "unsigned": by_hand({"alg": "none"}, claims(role)),
            "alg none, with a signature": by_hand({"alg": "none"}, claims(role), secret),
            "without alg": by_hand({"typ": "JWT"}, claims(role), secret),
            "unknown extension": by_hand({"alg": "HS256", "crit": ["x"]}, claims(role), secret),
            "signature removed": good[:good.rindex(".") + 1],
            "signature cut short": good[:-8],
            "claims changed": f"{head}.{good.split('.')[1]}.{signature}",
            "another secret": self.token(role, key=secrets.token_hex(32)),
            "another private key": self.token(role, "ES256", new_key()),
            "HS512 with the secret": self.token(role, "HS512", secret),
            "RS512 with the private key": self.token(role, "RS512", self.keys["RS256"]),
            "HS256 with the public key": by_hand({"alg": "HS256"}, claims(role), public_pem(self.keys["RS256"])),
            "RS256 with the secret": by_hand({"alg": "RS256"}, claims(role), secret),
            "ES256 with the secret": by_hand({"alg": "ES256"}, claims(role), secret),
        }
