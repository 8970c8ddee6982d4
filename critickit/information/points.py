"""The earlier shape of a joint space."""

from typing import Any

from critickit.information.joint import JointSpace

Points = JointSpace


class Legacy:
    def __init__(self, joint: JointSpace) -> None:
        self._joint = joint
        self.x, self.y = (s.numbers if s.dimensions else s.cells for s in (joint.x, joint.y))
        self.z = None if joint.z is None else joint.z.points

    def __len__(self) -> int:
        return len(self._joint)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._joint, name)
