"""A Python or command decider, with its batches spread over a Dask cluster."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

import msgspec

from sealane.data.lane import Lane
from sealane.deciders.base import Decider, Questions, Setting
from sealane.deciders.shipment import Delivery, Shipment, pack, run_shipped
from sealane.deciders.spot_check import spot_check
from sealane.errors import InputError, SealaneError
from sealane.workers.pool import Pool
from sealane.workers.roles import Roles

CONNECT_SECONDS = 10
IDLE_SECONDS = 60  # how long a run waits for a cluster that has no worker
# Each batch loads the decider anew, so batches are few. Several a thread still even out the load.
_BATCHES_A_THREAD = 4
_MAX_BATCH = 20_000
_UNCONFINED = "A worker of the cluster has no Landlock, so its decider was not confined."


class ClusterDecider(Decider):
    def __init__(self, lane: Lane, setting: Setting) -> None:
        super().__init__()
        if setting.secret:
            raise InputError("sealed splits never leave this machine. Run them without --scheduler.")
        if lane.spec.decider.target is None:
            kind = lane.spec.decider.kind
            raise InputError(
                f"--scheduler spreads python and command deciders, and lane {lane.name}'s is {kind}."
            )
        try:
            import distributed
        except ImportError:
            raise InputError("--scheduler needs Dask. Install sealane with its `dask` extra.") from None
        self._dask: Any = distributed
        self._address = setting.scheduler
        launch = Roles(lane, setting.hash_seed).decider()
        shipment = pack(lane, launch)
        self._local = self.enter_context(Pool(launch, setting.jobs))
        with self._explained("cannot reach the Dask scheduler"):
            # A client that fails on its address, not on the network, never closes and delays the exit.
            self._dask.comm.get_address_host_port(self._address)
            client = self._dask.Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
            self.callback(client.close)
            self._client = client
            # As a task's result it travels once to each worker, and is made again if its holder is killed.
            self._shipment = client.submit(_hold, shipment, pure=False)

    def stream(self, questions: Questions) -> Iterator[tuple[int, list[Any]]]:
        with self._explained("the run failed on the cluster"):
            inputs = questions.inputs
            size = min(len(inputs) // (self._threads() * _BATCHES_A_THREAD) + 1, _MAX_BATCH)
            starts = {
                self._submit(inputs[start : start + size], questions.config): start
                for start in range(0, len(inputs), size)
            }
            while starts:
                with contextlib.suppress(TimeoutError), self._client.as_current():
                    self._dask.wait(list(starts), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in starts if future.done()]:
                    start, results = starts.pop(future), self._unpack(future.result())
                    # Before the journal has them, or a resumed run would take them on trust.
                    spot_check(self._local, questions, start, results)
                    yield start, results
                if starts:
                    self._threads()

    def _submit(self, inputs: Any, config: dict[str, Any]) -> Any:
        # Dask would look inside lists and strings for tasks and keys. Bytes it leaves alone.
        return self._client.submit(
            run_shipped, self._shipment, msgspec.json.encode([inputs, config]), pure=False
        )

    def _unpack(self, delivery: Delivery) -> list[Any]:
        for path, importer in delivery.loaded.items():
            self.loaded.setdefault(path, importer)
        if not delivery.confined and _UNCONFINED not in self.remarks:
            self.remarks.append(_UNCONFINED)
        return delivery.results

    def _threads(self) -> int:
        deadline = time.monotonic() + IDLE_SECONDS
        while not (threads := sum(self._client.nthreads().values())):
            if time.monotonic() > deadline:
                raise InputError(
                    f"the cluster at {self._address} has had no worker for {IDLE_SECONDS} seconds."
                )
            time.sleep(0.2)
        return int(threads)

    @contextlib.contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except SealaneError:
            raise
        except Exception as error:  # Dask raises whatever its workers and its network did.
            raise InputError(
                f"{what} at {self._address}: {type(error).__name__}: {error}\n"
                "The scheduler and its workers need the same sealane and Dask as this machine."
            ) from None


def _hold(shipment: Shipment) -> Shipment:
    return shipment
