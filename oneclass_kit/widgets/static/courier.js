const PAUSE = 30; // milliseconds without a change, so that a drag sends few messages

async function render({ model }) {
  for (const [name, id] of Object.entries(model.get("ids"))) {
    const control = await model.widget_manager.get_model(id);
    let timer;
    control.on("change:value", () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        const held = control._msg_buffer?.value; // where ipywidgets keeps what it has not sent
        if (held !== undefined) model.send({ [name]: held });
      }, PAUSE);
    });
  }
}

export default { render };
