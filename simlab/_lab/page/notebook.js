// The way in for a notebook: the page's modules and its messages both go through the kernel.
const PATIENCE = 5000;
const BUSY =
  "The notebook's kernel is not answering. It may be busy; if it was restarted, run this cell again.";

function messenger(model) {
  const waiting = new Map();
  model.on("msg:custom", ({ id, reply }) => waiting.get(id)?.(reply));
  return (message) => {
    const id = Math.random().toString(36);
    const reply = new Promise((resolve, reject) => {
      waiting.set(id, resolve);
      if (message.do === "look") setTimeout(reject, PATIENCE, new Error(BUSY));
      model.send({ id, message });
    });
    return reply.finally(() => waiting.delete(id));
  };
}

// A module that is loaded from text has no address for its imports to be relative to, so each is given one.
function addresser(send) {
  const addresses = new Map();
  const imports = /(?<= from ")\.\/([\w/]+\.js)(?=";$)/gm;
  async function load(name) {
    const source = await send({ do: "module", name });
    const names = [...source.matchAll(imports)].map((found) => found[1]);
    const found = await Promise.all(names.map(address));
    const linked = source.replace(imports, (_, other) => found[names.indexOf(other)]);
    return URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  function address(name) {
    if (!addresses.has(name)) addresses.set(name, load(name));
    return addresses.get(name);
  }
  return address;
}

function render({ model, el }) {
  const send = messenger(model);
  el.textContent = "The workbench opens when the kernel is free.";
  const mounted = addresser(send)("app.js").then(async (address) => (await import(address)).mount(el, send));
  return async () => (await mounted)();
}

export default { render };
