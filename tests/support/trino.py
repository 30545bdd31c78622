"""A Trino coordinator and one worker on the loopback address, with file-based catalogs."""

import socket
import subprocess
import time
from contextlib import suppress

import trino

from thinktab import PROJECT_DIR

INSTALLED = PROJECT_DIR / ".tools/trino"
SERVER = INSTALLED / "opt/trino-server"
JAVA_OPTIONS = ["-Xmx3G", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M", "-XX:+UseG1GC"]
SECONDS_TO_START = 180


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


class Cluster:
    def __init__(self, folder):
        self.folder, self.port, self.nodes = folder, free_port(), {}
        # A worker that is started again keeps its address, which the coordinator remembers.
        self.worker_port = free_port()
        (folder / "plugin").mkdir(parents=True)
        catalogs = {
            "iceberg": {"iceberg.catalog.type": "TESTING_FILE_METASTORE"},
            "hive": {
                "hive.metastore": "file",
                "hive.security": "allow-all",
                "hive.timestamp-precision": "MICROSECONDS",
            },
        }
        for name, properties in catalogs.items():
            (folder / "plugin" / name).symlink_to(SERVER / "plugin" / name)
            common = {"connector.name": name, "hive.metastore.catalog.dir": (folder / name).as_uri()}
            write_properties(folder / "catalog" / f"{name}.properties", common | properties)

    @property
    def environment(self):
        return {
            "THINKTAB_TRINO_HOST": "127.0.0.1",
            "THINKTAB_TRINO_PORT": str(self.port),
            "THINKTAB_TRINO_SCHEME": "http",
        }

    def start(self, *names):
        for name in names:
            is_coordinator = name == "coordinator"
            properties = {
                "coordinator": str(is_coordinator).lower(),
                "http-server.http.port": self.port if is_coordinator else self.worker_port,
                "discovery.uri": f"http://127.0.0.1:{self.port}",
                "node.environment": "test",
                "node.id": name,
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "plugin.dir": self.folder / "plugin",
                "catalog.config-dir": self.folder / "catalog",
                # So that a query gives up on a dead worker in seconds.
                "query.remote-task.max-error-duration": "20s",
            }
            write_properties(config := self.folder / f"{name}.properties", properties)
            command = [INSTALLED / "bin/java", *JAVA_OPTIONS, "-Djdk.attach.allowAttachSelf=true", f"-Dconfig={config}"]
            with (self.folder / f"{name}.log").open("w") as log:
                self.nodes[name] = subprocess.Popen(
                    [*command, "-cp", f"{SERVER}/lib/*", "io.trino.server.TrinoServer"],
                    cwd=self.folder,
                    stdout=log,
                    stderr=log,
                )
        self.wait_for_nodes()

    def wait_for_nodes(self):
        for _ in range(SECONDS_TO_START):
            assert all(node.poll() is None for node in self.nodes.values()), f"see the logs in {self.folder}"
            started = all("SERVER STARTED" in (self.folder / f"{name}.log").read_text() for name in self.nodes)
            with suppress(trino.exceptions.Error):
                active = started and self.query("select node_id from system.runtime.nodes where state = 'active'")
                if active and sorted(name for (name,) in active) == sorted(self.nodes):
                    # This one has to reach every node.
                    self.query("select count(*) from system.runtime.tasks")
                    return
            time.sleep(1)
        raise TimeoutError(f"Trino did not start; see the logs in {self.folder}")

    def kill(self, *names):
        for name in names or list(self.nodes):
            node = self.nodes.pop(name)
            node.kill()
            node.wait()

    def query(self, sql):
        with trino.dbapi.connect(host="127.0.0.1", port=self.port, user="test") as connection:
            return connection.cursor().execute(sql).fetchall()
