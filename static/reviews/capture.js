// Capturing the screen for a finding, and marking or blacking out part of any screenshot.
// All of it happens in the browser: only the edited picture is given to the form.
(() => {
  const byId = (id) => document.getElementById(id);
  const [form, capture, editor, canvas] = ["report", "capture", "editor", "editor-picture"].map(byId);
  if (!form) return;
  const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const largest = byId("screenshots").dataset.megabytes * 1024 * 1024;
  const say = (text) => (byId("screenshot-problems").textContent = text);

  // At once, so that the form cannot be sent with the picture as it was.
  function attach(source, name, replaced) {
    const encode = (type) => {
      const bytes = Uint8Array.from(atob(source.toDataURL(`image/${type}`, 0.9).split(",")[1]), (each) => each.charCodeAt(0));
      return new File([bytes], `${name}.${type}`, { type: `image/${type}` });
    };
    const lossless = encode("png");
    const file = lossless.size > largest ? encode("jpeg") : lossless;
    form.dispatchEvent(new CustomEvent("reviewhub:screenshot", { detail: { file, replaced } }));
  }

  // Capturing

  async function takeFrame() {
    const controller = window.CaptureController && new CaptureController();
    // Otherwise the captured tab comes forward, and the sentence is typed into the preview.
    controller?.setFocusBehavior?.("no-focus-change");
    const stream = await navigator.mediaDevices.getDisplayMedia({ video: { displaySurface: "browser" }, controller });
    try {
      const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
      await video.play();
      const frame = Object.assign(document.createElement("canvas"), { width: video.videoWidth, height: video.videoHeight });
      frame.getContext("2d").drawImage(video, 0, 0);
      return frame;
    } finally {
      for (const track of stream.getTracks()) track.stop();
    }
  }

  // Phones cannot capture, nor can a page served over plain HTTP.
  capture.hidden = !navigator.mediaDevices?.getDisplayMedia;
  capture.addEventListener("click", async () => {
    try {
      attach(await takeFrame(), "screen");
      byId("title").focus({ preventScroll: true });
      byId("title").scrollIntoView({ block: "start" });
    } catch {
      say("Nothing was captured. Try again, or paste a screenshot.");
    }
  });

  // Editing

  const pen = canvas.getContext("2d");
  let original, picture, boxes, cursor, dragged;
  const tool = () => editor.querySelector("[name=tool]:checked").value;

  function draw(pending) {
    const line = Math.max(3, canvas.width / (canvas.clientWidth || canvas.width) * 2);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(picture, 0, 0);
    for (const { kind, x, y, width, height } of pending ? [...boxes, pending] : boxes) {
      Object.assign(pen, { fillStyle: "#000", strokeStyle: kind === "mark" ? "#e0218a" : "#3552c9", lineWidth: line });
      pen.setLineDash(kind ? [] : [line * 2, line]);
      pen[kind === "black" ? "fillRect" : "strokeRect"](x, y, width, height);
    }
  }

  function report() {
    const count = (kind) => boxes.filter((box) => box.kind === kind).length;
    byId("editor-status").textContent = `${count("black")} blacked out, ${count("mark")} marked.`;
  }

  function apply(box) {
    if (box.width && box.height) boxes.push({ ...box, kind: tool() });
    draw();
    report();
  }

  // In whole pixels, or the edge of a black box would be only half covered.
  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: Math.round(((clientX - left) * canvas.width) / width), y: Math.round(((clientY - top) * canvas.height) / height) };
  }

  function draggedTo(event) {
    const { x, y } = pointOf(event);
    return { ...dragged, width: x - dragged.x, height: y - dragged.y, kind: tool() };
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    dragged = pointOf(event);
  });
  canvas.addEventListener("pointermove", (event) => dragged && draw(draggedTo(event)));
  canvas.addEventListener("pointerup", (event) => {
    if (dragged) apply(draggedTo(event));
    dragged = null;
  });
  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && draw(cursor));
  canvas.addEventListener("blur", () => draw());
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Enter") apply(cursor);
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    const stride = Math.ceil(canvas.width / 50);
    const [across, down] = MOVES[event.key].map((each) => each * stride);
    const [first, second, least] = event.shiftKey ? ["width", "height", stride] : ["x", "y", 0];
    cursor[first] = Math.min(Math.max(cursor[first] + across, least), canvas.width - stride + least);
    cursor[second] = Math.min(Math.max(cursor[second] + down, least), canvas.height - stride + least);
    draw(cursor);
    const percent = (side, whole) => `${Math.round((cursor[side] / canvas[whole]) * 100)}%`;
    byId("editor-status").textContent =
      `${percent("x", "width")} across, ${percent("y", "height")} down, ${percent("width", "width")} wide, ${percent("height", "height")} high.`;
  });

  // However the editor is closed, what was blacked out stays so.
  function finish() {
    draw();
    if (boxes.length) attach(canvas, original.name.replace(/\.\w+$/, ""), original);
    editor.close();
    byId("title").focus();
  }
  byId("editor-done").addEventListener("click", finish);
  editor.addEventListener("cancel", finish);
  byId("editor-undo").addEventListener("click", () => {
    boxes.pop();
    draw();
    report();
  });

  form.addEventListener("reviewhub:edit-screenshot", async ({ detail: file }) => {
    picture = await createImageBitmap(file).catch(() => null);
    if (!picture) return say(`“${file.name}” is damaged, so it cannot be edited.`);
    const { width, height } = picture;
    Object.assign(canvas, { width, height });
    [original, boxes, cursor] = [file, [], { x: 0, y: 0, width: Math.ceil(width / 5), height: Math.ceil(height / 5) }];
    editor.querySelector("[value=black]").checked = true;
    editor.showModal();
    draw();
    report();
  });
})();
