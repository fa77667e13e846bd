"""Short hashes that name cache entries and folders."""

try:
    # This is where hashlib takes it from, after loading OpenSSL for a twentieth of a hook's time.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def label_of(data: bytes, size: int) -> bytes:
    return blake2b(data, digest_size=size).digest()
