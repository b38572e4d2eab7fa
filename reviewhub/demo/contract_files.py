"""The only code that the sample forge holds: the file of its one contract."""

import hashlib

from reviewhub.evidence.domain.contracts import FileContent

SHIPPING_PATH = "contracts/test_shipping.py"
SHIPPING_TEST = "test_shipping_is_free_from_fifty_dollars"
_SHIPPING = f'''"""Sample data."""

from hypothesis import example, given, strategies

from shipping import shipping_cents


@example(4999)
@example(5000)
@given(strategies.integers(min_value=1))
def {SHIPPING_TEST}(goods_cents):
    assert shipping_cents(goods_cents) == (0 if goods_cents >= 5000 else 500)
'''
_BLOB = hashlib.sha1(f"blob {len(_SHIPPING)}\0{_SHIPPING}".encode(), usedforsecurity=False)

FILES = {SHIPPING_PATH: FileContent(_BLOB.hexdigest(), _SHIPPING)}
MAIN_SHA = hashlib.sha256(b"main").hexdigest()[:40]
