"""One way to compile a kernel, with a cache that can save time but never stop the work."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

from dtlib.core.digest import PACKAGE, source_digest

# The processor that numba compiles for, by which it also files its cache.
_, _, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
REGISTER_BYTES = 64 if "+avx512f" in _FEATURES else 32


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile with numba, free of the GIL, and cached on disk wherever that can be written."""

    def decorate(function: Callable[..., Any]) -> Any:
        # numba's cache watches the kernel's own file only, and would miss an edit to a callee
        # next door. It files entries by this name, so the name carries a digest of all that a
        # kernel may call: its own folder and this one.
        folder = Path(function.__code__.co_filename).parent
        function.__qualname__ += f"_{source_digest(folder, PACKAGE / 'simd')}"
        compiled: Any = njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # neither the install nor the home folder is writable
            compiled._cache = _CheckedCache(function)
        return compiled

    return decorate


# For kernels that allocate nothing. numba's reference counts on their arrays would be costly.
# One that returns an array may be called only by another of them, or the counts would go wrong.
lean_kernel, inline_kernel = kernel(_nrt=False), kernel(_nrt=False, forceinline=True)


class _CheckedCache(FunctionCache):
    """numba's cache, where a damaged entry is compiled again and a failed write is dropped.

    An entry carries a checksum, since garbled machine code would crash the process. It also
    carries its key, since a write that fails halfway leaves the index pointing at another's code.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        key = self._index_key(signature, context.codegen())
        try:
            checksum, entry = self._cache_file.load(key) or (None, b"")
            if checksum == zlib.crc32(entry):
                saved_key, code = pickle.loads(entry)
                return self._impl.rebuild(context, code) if saved_key == key else None
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._impl.check_cachable(result):
            key = self._index_key(signature, result.codegen)
            entry = dumps((key, self._impl.reduce(result)))
            with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
                self._impl.locator.ensure_cache_path()
                self._cache_file.save(key, (zlib.crc32(entry), entry))
