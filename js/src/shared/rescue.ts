// After a reload, JupyterLab polls for each output's model for two seconds, and does not look once
// more when the time is up. If the models come between its last look and that moment, as they do
// on a busy machine, it shows "model not found" for good. Touching the output makes it try again.

interface Output {
  data: Record<string, { model_id?: string } | undefined>;
  setData(options: object): void;
}

/** As much of JupyterLab's widget manager as this needs. Other hosts have no `context`. */
export interface Manager {
  context?: {
    model: { cells: Iterable<{ outputs?: { length: number; get(i: number): Output } }> };
  };
}

const VIEW = "application/vnd.jupyter.widget-view+json";
const NOT_FOUND = "Error displaying widget: model not found";

export function rescue(manager: Manager | undefined, modelId: unknown): void {
  const shown = [...document.querySelectorAll(".jp-OutputArea-output.jupyter-widgets")];
  if (!shown.some((each) => each.firstChild?.nodeValue === NOT_FOUND)) return;
  for (const { outputs } of manager?.context?.model.cells ?? []) {
    for (let i = 0; outputs && i < outputs.length; i++) {
      if (outputs.get(i).data[VIEW]?.model_id === modelId) outputs.get(i).setData({});
    }
  }
}
