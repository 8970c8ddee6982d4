/** A stand-in for anywidget's model, which records what a view sends. */
export function fakeModel(values = {}) {
  const listeners = new Map();
  const emit = (event, ...args) => {
    for (const listener of listeners.get(event) ?? []) listener(...args);
  };
  return {
    sent: [],
    emit,
    get: (name) => values[name],
    on: (event, listener) => listeners.set(event, [...(listeners.get(event) ?? []), listener]),
    off: () => {},
    send(message) {
      this.sent.push(message);
    },
    /** One message of changes from Python. */
    update(changes) {
      Object.assign(values, changes);
      for (const name in changes) emit(`change:${name}`);
    },
  };
}
