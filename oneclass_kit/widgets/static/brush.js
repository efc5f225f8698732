const HELP = `Drag on the first picture to paint damage. Keys: arrows move, Enter paints,
  Shift and an arrow paints a line, Backspace undoes, Delete clears.`;

function render({ model, el }) {
  const [rows, columns] = model.get("shape");
  const [, , width, height] = model.get("frame");
  const boxes = () => model.get("value");
  const strokes = []; // the number of boxes before each
  const size = Object.assign(document.createElement("input"), { type: "range", min: 1, max: 30 });
  size.value = 8; // hundredths of the picture's width
  let last;

  const span = (share, count) => Math.min(Math.max(Math.round(share * count), 1), count);
  const sides = () => [span(size.value / 100, columns), span((size.value * width) / height / 100, rows)];
  function boxAt([u, v]) {
    const [across, down] = sides();
    const x = Math.round(Math.min(Math.max(u * columns - across / 2, 0), columns - across));
    const y = Math.round(Math.min(Math.max(v * rows - down / 2, 0), rows - down));
    return [x, y, x + across, y + down, model.get("layer")];
  }
  function paint() {
    const [across, down] = sides();
    const [du, dv] = pad.place.map((share, i) => share - last[i]);
    const steps = Math.ceil(2 * Math.hypot((du * columns) / across, (dv * rows) / down)) || 1;
    const painted = [...boxes()];
    const known = new Set(painted.map(String));
    for (let step = 0; step <= steps; step++) {
      const box = boxAt([last[0] + (du * step) / steps, last[1] + (dv * step) / steps]);
      if (!known.has(String(box))) painted.push(box);
      known.add(String(box));
    }
    last = pad.place;
    pad.save(painted);
  }
  function begin() {
    if (strokes.at(-1) !== boxes().length) strokes.push(boxes().length);
    last = pad.place;
    paint();
  }
  function undo() {
    while (strokes.at(-1) >= boxes().length) strokes.pop();
    pad.save(boxes().slice(0, strokes.pop() ?? -1));
  }
  const clear = () => pad.save([]);

  const pad = overlay(model, el, "Brush", HELP, {
    press: begin,
    drag: paint,
    key({ key, shiftKey }) {
      if (key in ARROWS) {
        const [across, down] = sides();
        const step = [across / columns, down / rows];
        if (shiftKey) begin();
        pad.moveTo(pad.place.map((share, i) => share + ARROWS[key][i] * step[i]));
        if (shiftKey) paint();
      } else if (key === "Enter" || key === " ") begin();
      else if (key === "Backspace") undo();
      else if (key === "Delete") clear();
      else return false;
    },
  });

  size.oninput = () => {
    const [across, down] = sides();
    const shares = { width: `${(100 * across) / columns}%`, height: `${(100 * down) / rows}%` };
    Object.assign(pad.cursor.style, shares, { borderRadius: 0 });
  };
  size.oninput();
  const label = document.createElement("label");
  label.append("Brush ", size);
  const buttons = Object.entries({ Undo: undo, Clear: clear }).map(([textContent, onclick]) =>
    Object.assign(document.createElement("button"), { textContent, onclick }),
  );
  el.querySelector(".ok-bar").prepend(label, ...buttons);
}

export default { render };
