"""The workbench's page in a notebook. The kernel carries its modules and its messages."""

import threading
from typing import Any

from anywidget import AnyWidget

from simlab._lab.server import PAGE
from simlab._lab.workbench import Workbench


class WorkbenchWidget(AnyWidget):
    _esm = (PAGE / "notebook.js").read_text(encoding="utf-8")
    _css = (PAGE / "style.css").read_text(encoding="utf-8")

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.on_msg(self._received)

    def close(self) -> None:
        self._workbench.close()
        super().close()

    def _received(self, _: Any, letter: dict[str, Any], buffers: Any) -> None:
        """On a thread, so that a slow figure holds up neither the page nor the notebook."""
        threading.Thread(target=self._reply, args=(letter["id"], letter["message"]), daemon=True).start()

    def _reply(self, number: str, message: dict[str, Any]) -> None:
        if message["do"] == "module":  # sent on request, so that no saved notebook holds the page's code
            modules = {path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*.js")}
            self.send({"id": number, "reply": modules[message["name"]].read_text(encoding="utf-8")})
        else:
            self.send({"id": number, "reply": self._workbench.answer(message)})
