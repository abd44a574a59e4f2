const filters = document.querySelector(".filters");
filters?.addEventListener("change", () => {
  const { label, kind } = filters.elements;
  let shown = 0;
  for (const row of document.querySelectorAll("tr[data-kind]")) {
    const hasLabel = !label.value || JSON.parse(row.dataset.labels).includes(label.value);
    row.hidden = !hasLabel || (kind.value && row.dataset.kind !== kind.value);
    shown += !row.hidden;
  }
  filters.elements.shown.value = shown.toLocaleString("en");
});
