"""Every change to the memory: what people write, what agents stage, and the review between them."""
