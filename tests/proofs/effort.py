"""How hard the proofs try: PROOF_SCALE=long for the long runs, and PROOF_SEED for other inputs."""

import os

IS_LONG = os.environ.get("PROOF_SCALE") == "long"
SEED = int(os.environ.get("PROOF_SEED") or 1)
