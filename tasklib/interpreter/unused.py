"""The modules that the script tag's Python does without. A package's name stands for all that is in it."""

import re
from collections.abc import Iterable
from pathlib import Path

from tasklib.interpreter.made import Files

_NEVER_IMPORTED = """
    _compat_pickle _markupbase _pydatetime _pydecimal _pyio _pyrepl _ssl _strptime argparse bdb bz2 calendar cmd code
    compileall compression configparser cProfile ctypes dbm doctest email filecmp fileinput fractions ftplib getopt
    getpass gettext gzip hmac html http imaplib locale lzma mailbox mimetypes modulefinder multiprocessing
    netrc optparse pdb pickletools pkgutil plistlib poplib profile pstats pty py_compile pyclbr pydoc pydoc_data quopri
    random rlcompleter runpy sched secrets selectors shelve shlex smtplib socketserver sqlite3 statistics stringprep
    symtable sysconfig/__main__ tabnanny tarfile tempfile timeit tomllib trace tracemalloc tty unittest uuid wave
    webbrowser wsgiref xml xmlrpc zipapp zoneinfo
    __hello__ __phello__ _ast_unparse antigravity colorsys graphlib json/tool json/__main__ nturl2path pprint this
    _opcode_metadata opcode
    numpy/_configtool numpy/_typing/_add_docstring urllib/error urllib/response
    asyncio/__main__ asyncio/base_subprocess asyncio/proactor_events asyncio/staggered asyncio/tools asyncio/trsock
    asyncio/windows_events asyncio/windows_utils concurrent/futures/interpreter concurrent/futures/process
    concurrent/interpreters importlib/metadata importlib/resources logging/config logging/handlers
    urllib/request urllib/robotparser
    pyodide/_nodesock_transport pyodide/common pyodide/console pyodide/http
    numpy/_core/defchararray numpy/_core/strings numpy/_pyinstaller numpy/_utils/_pep440 numpy/char numpy/conftest
    numpy/core numpy/ctypeslib numpy/doc numpy/f2py numpy/fft numpy/lib/_datasource numpy/lib/_iotools
    numpy/lib/_user_array_impl numpy/lib/recfunctions numpy/ma/core numpy/ma/extras numpy/ma/mrecords
    numpy/ma/testutils numpy/matlib numpy/polynomial numpy/random numpy/rec numpy/strings numpy/testing
"""
_FROZEN = """
    _collections_abc _sitebuiltins abc codecs genericpath importlib/_bootstrap importlib/_bootstrap_external
    importlib/machinery importlib/util io ntpath os posixpath site stat zipimport
"""
"""The interpreter has these built in."""
_NEVER_IMPORTED_PATTERN = re.compile(
    r".*/tests/|_sysconfigdata"
    r"|.*(?<!_multiarray_umath)\.cpython"  # All of numpy's libraries but its core.
    r"|encodings/(?!__init__|aliases|utf_|latin_1|ascii|cp437)"
)

_NEVER_USED = """
    dis glob ipaddress logging/__init__ pickle platform shutil signal socket ssl subprocess sysconfig/__init__
    zipfile/_path/__init__
    asyncio/base_events asyncio/graph asyncio/log asyncio/protocols asyncio/runners asyncio/selector_events
    asyncio/sslproto asyncio/streams asyncio/subprocess asyncio/transports asyncio/unix_events
    concurrent/futures/_base pyodide/_package_loader
    numpy/_core/_add_newdocs numpy/_core/_add_newdocs_scalars numpy/_core/einsumfunc numpy/_core/memmap
    numpy/_core/records numpy/lib/_arrayterator_impl numpy/lib/_format_impl numpy/lib/_histograms_impl
    numpy/lib/_nanfunctions_impl numpy/lib/_npyio_impl numpy/lib/_polynomial_impl numpy/lib/_scimath_impl
    numpy/lib/_utils_impl numpy/linalg/_linalg numpy/ma/__init__ numpy/matrixlib/defmatrix
"""
"""Other modules import these, so each gives way to left_out.py. In a snapshot, a module takes twice its own size."""

_STILL_NEEDED = {
    "asyncio/unix_events.py": "from .events import _BaseDefaultEventLoopPolicy as _DefaultEventLoopPolicy",
    "dis.py": """
COMPILER_FLAG_NAMES = {
    1: "OPTIMIZED", 2: "NEWLOCALS", 4: "VARARGS", 8: "VARKEYWORDS", 16: "NESTED", 32: "GENERATOR", 64: "NOFREE",
    128: "COROUTINE", 256: "ITERABLE_COROUTINE", 512: "ASYNC_GENERATOR",
}
""",
    "logging/__init__.py": "DEBUG = 10",
    "numpy/ma/__init__.py": "def is_masked(array): return False",
    "pyodide/_package_loader.py": """
from pathlib import Path
from pyodide_js import loadedPackages
SITE_PACKAGES = DSO_DIR = Path("/usr/lib")
def init_loaded_packages(): pass
""",
}
"""The little that Pyodide's start, `inspect` and `np.unique` do use of them."""

_EXPORTED_NAMES = re.compile(rb"^__all__ = [\[(][^\])]*[\])]", re.MULTILINE)


def without_unused(files: Files) -> Files:
    """Return the code among some packages' files, without the modules above."""
    absent = _pattern_for([*_NEVER_IMPORTED.split(), *_FROZEN.split()])
    left_out = _pattern_for(_NEVER_USED.split())
    used = {}
    for name, content in files.items():
        if name.endswith((".py", ".so")) and not absent.match(name) and not _NEVER_IMPORTED_PATTERN.match(name):
            used[name] = _stand_in(name, content) if left_out.match(name) else content
    return used


def _pattern_for(modules: Iterable[str]) -> re.Pattern[str]:
    return re.compile(f"({'|'.join(modules)})[/.]")


def _stand_in(name: str, module: bytes) -> bytes:
    """Return left_out.py, with the module's list of names so that `import *` still works."""
    names = _EXPORTED_NAMES.search(module)
    template = Path(__file__).with_name("left_out.py").read_bytes()
    return b"\n".join([template, names[0] if names else b"", _STILL_NEEDED.get(name, "").encode()])
