import { defineWidget } from "../shared/host";
import type { Packets, Requests } from "./protocol";
import { cleaningView } from "./view";

const widget = defineWidget<Packets, Requests>("Cleaning", cleaningView);

export const { showSaved } = widget;
export default { render: widget.render };
