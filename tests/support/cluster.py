"""A real PostgreSQL for tests and benchmarks, reached only by a socket in its own folder."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, nullcontext
from urllib.parse import quote

import psycopg

PROGRAMS = os.environ.get("QUOTHTEST_POSTGRES")  # the folder that holds initdb and pg_ctl
# PostgreSQL refuses to run as root.
_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


class Cluster:
    def __init__(self, folder, settings):
        self.folder = folder
        self.url = f"postgresql://quoth@/postgres?host={quote(folder)}"
        self.settings = {"listen_addresses": "''", "unix_socket_directories": folder, **settings}

    def run(self, program, *words):
        command = [os.path.join(PROGRAMS, program), "-D", os.path.join(self.folder, "data"), *words]
        subprocess.run(command, user=_USER, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = " ".join(f"-c {name}={value}" for name, value in self.settings.items())
        self.run("pg_ctl", "start", "-l", os.path.join(self.folder, "log"), "-o", options)

    def crash(self):
        self.run("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def running_cluster(kept=None, **settings):
    """In a temporary folder, or in one that is `kept` and may hold a cluster already."""
    with nullcontext(kept) if kept else tempfile.TemporaryDirectory(prefix="quoth-pg-") as folder:
        if _USER:
            shutil.chown(folder, _USER)
        cluster = Cluster(str(folder), settings)
        if not os.path.exists(os.path.join(folder, "data")):
            options = ["-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
            cluster.run("initdb", "-U", "quoth", *options)
        cluster.start()
        try:
            with psycopg.connect(cluster.url, autocommit=True) as connection:
                connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
            yield cluster
        finally:
            cluster.crash()


def schema_url(url, name):
    """The URL of a store of its own within the cluster. The same name gives the same store."""
    with psycopg.connect(url) as connection:
        connection.execute("SELECT pg_advisory_xact_lock(0)")
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS s{name}")
    return f"{url}&options=-csearch_path%3Ds{name},public"
