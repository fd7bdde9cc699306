// The threshold slider. It only adds up the exact counts of each product's curve.
function tryThresholds() {
  const { curves, sign, opening, asRun } = JSON.parse(one("#curves").textContent);
  const sliders = all(".what-if input");
  const choice = one("#product");
  const chosen = () => curves[choice?.selectedIndex ?? 0];
  const sum = (some, count) => some.reduce((total, curve) => total + count(curve), 0);
  const edgesAsRun = curves.map(({ edges }) => [...edges]);
  let moved = false;

  function share(k, n) {
    const places = k === 0 || 1000 * k >= n ? 2 : 1 - Math.floor(Math.log10((100 * k) / n));
    // In whole numbers, so that a half is rounded up exactly as in the rest of the report.
    const steps = n ? Number((2n * BigInt(k) * 10n ** BigInt(places + 2) + BigInt(n)) / (2n * BigInt(n))) : 0;
    const digits = k === 0 ? "0" : Math.min(steps / 10 ** places, k < n ? 99.99 : 100).toFixed(places);
    return `${n ? `${digits}%` : "—"} (${whole(k)}/${whole(n)})`;
  }

  // The missed, overkilled and reviewed of some curves, and what each is out of.
  function counts(some) {
    const at = (edge, column) => sum(some, ({ points, edges }) => points[edges[edge]][column]);
    const [good, defective] = [sum(some, (curve) => curve.good), sum(some, (curve) => curve.defective)];
    const found = [at(1, 2), at(0, 1), at(1, 1) - at(0, 1) + at(0, 2) - at(1, 2)];
    return (opening && !moved ? opening : found).map((k, index) => [k, [defective, good, good + defective][index]]);
  }

  function show() {
    const { points, edges } = chosen();
    const [run, own] = [counts(curves), counts([chosen()])];
    sliders.forEach((slider, edge) => {
      const [threshold, , , x] = points[edges[edge]];
      slider.max = points.length - 1;
      slider.value = edges[edge];
      slider.ariaValueText = all(".edge output")[edge].textContent = opening && !moved ? asRun : threshold;
      all(".trial-line")[edge].setAttribute("transform", `translate(${x} 0)`);
    });
    all(".what-if dd output").forEach((output, index) => (output.textContent = share(...run[index])));
    all(".what-if dd small").forEach((small, index) => (small.textContent = `${chosen().name}: ${share(...own[index])}`));
    one("#reset").disabled = !moved;
    // The trade-off's log scales, as in charts.py.
    const [y, x] = run.map(([k, n]) => Math.log1p(k) / Math.log1p(n || 1));
    one("#trial-point").setAttribute("transform", `translate(${62 + 400 * x} ${254 - 240 * y})`);
  }

  sliders.forEach((slider, edge) => {
    slider.addEventListener("input", () => {
      const { edges } = chosen();
      edges[edge] = +slider.value;
      // One edge pushes the other along. Without a band they are the same.
      if (!sliders[1] || sign * edges[1] > sign * edges[0]) edges[1 - edge] = edges[edge];
      moved = true;
      show();
    });
  });
  one("#reset").addEventListener("click", () => {
    curves.forEach((curve, index) => (curve.edges = [...edgesAsRun[index]]));
    moved = false;
    show();
    sliders[0].focus();
  });
  choice?.append(...curves.map((curve) => new Option(curve.name)));
  choice?.addEventListener("input", show);
  show();
}

if (one("#curves")) tryThresholds();
