"""Finds the libraries that cannot work in the sandbox, as they need a socket or a child process.

Many more can use one, so only three things count: importing a library that is known to do nothing else, an
import that the sandbox stops, and a call that is certain to need one. The rest fails when it runs.
"""

import ast
import contextlib
import importlib.metadata
import inspect
import sys
import textwrap
import traceback
from collections.abc import Iterator, Mapping
from types import FunctionType

from .project import Project, Source

_SOCKET, _PROCESS = "a socket", "a child process"

_MODULES = {
    _SOCKET: """
        MySQLdb aio_pika aiokafka aiomysql aioredis aiosmtplib amqp asyncpg asyncssh cassandra celery
        clickhouse_driver confluent_kafka curl_cffi dns.asyncresolver dns.resolver docker fabric ftplib grpc
        imaplib imapclient kafka kombu ldap ldap3 mariadb motor mysql.connector nats neo4j netmiko nntplib
        oracledb paho.mqtt paramiko pg8000 pika poplib psycopg psycopg2 pycurl pymemcache pymongo pymssql
        pymysql pyodbc pysftp redis rq smtplib telnetlib valkey websocket websockets yagmail zmq
    """,
    _PROCESS: "ffmpeg git pdf2image pdfkit pexpect playwright plumbum pyppeteer pytesseract selenium sh",
}
_CALLS = {
    _SOCKET: """
        asyncio.open_connection asyncio.start_server smtplib.SMTP smtplib.SMTP_SSL socket.create_connection
        socket.create_server socket.getaddrinfo socket.gethostbyname socket.socket
    """,
    _PROCESS: """
        asyncio.create_subprocess_exec asyncio.create_subprocess_shell os.fork os.popen os.system
        subprocess.Popen subprocess.call subprocess.check_call subprocess.check_output subprocess.getoutput
        subprocess.run
    """,
}
_KNOWN = {name: need for need, names in _MODULES.items() for name in names.split()}
_MOST_FUNCTIONS = 300

_BRANCHES = (ast.If, ast.IfExp, ast.BoolOp, ast.Match, ast.For, ast.AsyncFor, ast.While, ast.comprehension)
_DEFERRED = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def known_refusal(names: list[str]) -> str | None:
    """Given the dotted names that one statement imports."""
    for name in names:
        for known, need in _KNOWN.items():
            if f"{name}.".startswith(f"{known}."):
                return _refusal(known, need)
    return None


def import_refusal(project: Project, error: BaseException) -> str | None:
    """If the sandbox stopped a library while a file was imported."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    library = next((each for each in frames if _is_library(project, each.f_code.co_filename)), None)
    causes = [error]
    for cause in causes:
        for need in (_SOCKET, _PROCESS):
            if library and isinstance(cause, PermissionError) and need in str(cause):
                return _refusal(library.f_globals["__name__"], need)
        causes += [each for each in (cause.__cause__, cause.__context__) if each and each not in causes]
    return None


def check_library_calls(project: Project) -> None:
    """Comes after the project has been imported."""
    search = _Search(project)
    for source in project.sources.values():
        handled = {node for each in source.nodes if _handles_failure(each) for node in ast.walk(each)}
        made = {
            ast.unparse(node.targets[0]): node.value.func
            for node in source.nodes
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        }
        reported = {found["at"]["line"] for found in project.findings if found["at"]["file"] == source.file}
        for node in source.nodes:
            if isinstance(node, ast.Call) and node not in handled and node.lineno not in reported:
                name = _callee(project, source, node.func, made) or ""
                if name.partition(".")[0] not in sys.stdlib_module_names and (need := search.need(name)):
                    project.report(source.place(node), "library_unusable", _refusal(name, need))
                    reported.add(node.lineno)


def _callee(project: Project, source: Source, callee: ast.expr, made: dict[str, ast.expr]) -> str | None:
    """A method is named by its class, where the object was made in this file."""
    if isinstance(callee, ast.Attribute):
        owner = callee.value
        if maker := owner.func if isinstance(owner, ast.Call) else made.get(ast.unparse(owner)):
            callee = ast.Attribute(maker, callee.attr)
    return project.origin(source, callee)


class _Search:
    """Follows the calls that a library's function makes on every path."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._needs: dict[FunctionType, str | None] = {}
        self._denied = [
            (_find(name, sys.modules), need) for need, names in _CALLS.items() for name in names.split()
        ]

    def need(self, name: str) -> str | None:
        return self._need_of(name, sys.modules)

    def _need_of(self, name: str, names: Mapping[str, object]) -> str | None:
        callee, owner = _find(name, names), _find(name.rpartition(".")[0], names)
        if callee is None:
            return None
        if need := next((need for denied, need in self._denied if denied is callee), None):
            return need
        if isinstance(callee, type):
            callee, owner = inspect.getattr_static(callee, "__init__"), callee
        if not isinstance(callee, FunctionType) or not _is_library(
            self._project, callee.__code__.co_filename
        ):
            return None
        if callee not in self._needs and len(self._needs) < _MOST_FUNCTIONS:
            self._needs[callee] = None
            with contextlib.suppress(OSError, SyntaxError, RecursionError):
                self._needs[callee] = self._read(callee, owner)
        return self._needs.get(callee)

    def _read(self, function: FunctionType, owner: object) -> str | None:
        [definition, *_] = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body
        names = function.__globals__ | dict.fromkeys(function.__code__.co_varnames) | {"self": owner}
        for node in _certain(definition):
            if node is None:
                break
            if isinstance(node, ast.Import):
                names |= {each.asname or each.name: sys.modules.get(each.name) for each in node.names}
            elif isinstance(node, ast.Call) and (need := self._need_of(ast.unparse(node.func), names)):
                return need
        return None


def _certain(parent: ast.AST) -> Iterator[ast.AST | None]:
    """What runs whenever `parent` does, in order. None marks a place where it may return."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, _BRANCHES) or _handles_failure(node):
            yield from (None for each in ast.walk(node) if isinstance(each, ast.Return))
        elif not isinstance(node, _DEFERRED + _COMPREHENSIONS):
            yield node
            yield from _certain(node)


def _handles_failure(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        return any("suppress" in ast.unparse(item) for item in node.items)
    return isinstance(node, ast.Lambda) or (isinstance(node, ast.Try | ast.TryStar) and bool(node.handlers))


def _find(name: str, names: Mapping[str, object]) -> object:
    """Runs none of a library's code."""
    first, *rest = name.split(".")
    found = names.get(first)
    for part in rest:
        found = None if found is None else inspect.getattr_static(found, part, None)
    return found


def _is_library(project: Project, file: str) -> bool:
    return file.startswith(f"{project.root}/.libraries/")


def _refusal(module: str, need: str) -> str:
    top = module.partition(".")[0]
    packages = importlib.metadata.packages_distributions().get(top, [])
    return f"`{packages[0] if len(packages) == 1 else top}` needs {need}"
