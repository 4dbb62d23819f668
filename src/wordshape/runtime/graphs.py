"""The graphs of an exported model."""

from typing import Any

import numpy as np

from wordshape import extras
from wordshape.arrays import Arrays
from wordshape.search import Floats
from wordshape.threads import thread_limit


class Graphs:
    def __init__(self, arrays: Arrays) -> None:
        """`arrays` holds the bytes of each graph."""
        extras.require("An exported model", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = thread_limit(), 4
        options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.arrays, self._sessions = arrays, dict[str, Any]()
        for name, graph in arrays.items():
            try:
                self._sessions[name] = onnxruntime.InferenceSession(
                    graph.tobytes(), options, ["CPUExecutionProvider"]
                )
            except Exception as error:  # Its errors share no narrower base.
                raise ValueError(error) from None
        self.inputs: dict[str, dict[str, list[Any]]] = {
            name: {given.name: given.shape for given in session.get_inputs()}
            for name, session in self._sessions.items()
        }
        """For each graph, the shape of each input."""
        self._outputs = {
            name: [output.name for output in session.get_outputs()]
            for name, session in self._sessions.items()
        }

    def run(self, name: str, arrays: Arrays) -> Arrays:
        """Arrays that the graph does not take are passed over."""
        given = {key: np.asarray(arrays[key]) for key in self.inputs[name]}
        results = self._sessions[name].run(None, given)
        return {
            k.removeprefix("out."): v for k, v in zip(self._outputs[name], results, strict=True)
        }

    def logits(self, arrays: Arrays) -> Floats:
        """Each member's output, stacked."""
        return self.run("logits", arrays)["logits"]
