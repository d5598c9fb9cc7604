// Draws each <canvas data-chart> from the numbers that charts.py put there, in the page's colors.
(() => {
  const css = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const color = (index) => css(`--series-${index % 8}`);
  const short = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
  const axis = (label, more) => ({ type: "linear", title: { display: !!label, text: label }, ...more });
  const ticks = { includeBounds: false, maxRotation: 0, maxTicksLimit: 8 };
  const between = (edges) => ({ min: edges[0], max: edges.at(-1), offset: false, grid: { display: false }, ticks });
  const bin = (edges, index) => `${short(edges[index])} to ${short(edges[index + 1])}`;
  const middle = (edges, index) => (edges[index] + edges[index + 1]) / 2;
  const legend = (series) => ({ display: series.length > 1, labels: { boxWidth: 10, boxHeight: 10 } });

  const histogram = ({ edges, series, xLabel, yLabel }) => ({
    type: series.length > 1 ? "line" : "bar",
    data: {
      datasets: series.map(({ name, values }, index) => ({
        label: name,
        data: values.map((y, at) => ({ x: middle(edges, at), y })),
        backgroundColor: color(index),
        borderColor: color(index),
        borderWidth: series.length > 1 ? 2 : 0,
        stepped: "middle",
        pointRadius: values.length > 1 ? 0 : 4,
        categoryPercentage: 1,
        barPercentage: 0.9,
      })),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { x: axis(xLabel, between(edges)), y: axis(yLabel, { min: 0 }) },
      plugins: {
        legend: legend(series),
        tooltip: {
          callbacks: {
            title: ([item]) => bin(edges, item.dataIndex),
            label: (item) => `${item.dataset.label}: ${item.raw.y.toFixed(1)}%`,
          },
        },
      },
    },
  });

  const density = ({ xEdges, yEdges, cells, xLabel, yLabel }) => ({
    type: "scatter",
    data: {
      datasets: [
        { data: cells.map(([i, j]) => ({ x: middle(xEdges, i), y: middle(yEdges, j) })), pointStyle: false },
      ],
    },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: { x: axis(xLabel, between(xEdges)), y: axis(yLabel, between(yEdges)) },
      plugins: {
        tooltip: {
          displayColors: false,
          callbacks: {
            label: ({ dataIndex }) => {
              const [i, j, rows] = cells[dataIndex];
              return [`${xLabel}: ${bin(xEdges, i)}`, `${yLabel}: ${bin(yEdges, j)}`, `Rows: ${rows}`];
            },
          },
        },
      },
    },
    plugins: [
      {
        id: "cells",
        beforeDatasetsDraw({ ctx, scales: { x, y } }) {
          const most = Math.max(...cells.map(([, , rows]) => rows));
          const pixel = (scale, value) => Math.round(scale.getPixelForValue(value));
          ctx.save();
          ctx.fillStyle = color(0);
          for (const [i, j, rows] of cells) {
            const [left, top] = [pixel(x, xEdges[i]), pixel(y, yEdges[j + 1])];
            ctx.globalAlpha = 0.08 + 0.92 * Math.sqrt(rows / most);
            ctx.fillRect(left, top, pixel(x, xEdges[i + 1]) - left, pixel(y, yEdges[j]) - top);
          }
          ctx.restore();
        },
      },
    ],
  });

  const lines = ({ x, series, xLabel, yLabel, fromZero }) => ({
    type: "line",
    data: {
      datasets: series.map(({ name, values }, index) => ({
        label: name,
        data: values.map((y, at) => ({ x: x[at], y })),
        backgroundColor: color(index),
        borderColor: color(index),
        borderWidth: 2,
        pointRadius: 2,
      })),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { x: axis(xLabel, { grid: { display: false } }), y: axis(yLabel, { beginAtZero: fromZero }) },
      plugins: { legend: legend(series) },
    },
  });

  const intervals = ({ series, reference, xLabel }) => {
    const colors = series.map((_, index) => color(index));
    const means = series.map(({ values: [mean] }) => mean);
    const ranges = series.map(({ values: [, low, high] }) => (low === null ? null : [low, high]));
    const name = (_, index) => series[index].name.replace(/^(.{19}).{2,}$/su, "$1…");
    return {
      type: "bar",
      data: {
        labels: series.map((_, index) => String(index)),
        datasets: [
          { type: "line", data: means, showLine: false, pointRadius: 3, backgroundColor: colors, clip: false },
          { data: ranges, barThickness: 14, backgroundColor: colors.map((own) => `${own}55`) },
        ],
      },
      options: {
        indexAxis: "y",
        interaction: { mode: "index", axis: "y", intersect: false },
        scales: {
          x: axis(xLabel, { beginAtZero: false, ticks: { maxRotation: 0 } }),
          y: { grid: { display: false }, ticks: { autoSkip: false, color: css("--ink"), callback: name } },
        },
        plugins: {
          tooltip: {
            displayColors: false,
            callbacks: {
              title: ([item]) => series[item.dataIndex].name,
              label: ({ raw }) => (Array.isArray(raw) ? `95%: ${bin(raw, 0)}` : raw === null ? "" : short(raw)),
            },
          },
        },
      },
      plugins: [
        {
          id: "reference",
          beforeDatasetsDraw({ ctx, chartArea: { top, bottom }, scales: { x } }) {
            if (reference === null) return;
            ctx.save();
            ctx.strokeStyle = css("--muted");
            ctx.setLineDash([3, 3]);
            ctx.beginPath();
            ctx.moveTo(x.getPixelForValue(reference), top);
            ctx.lineTo(x.getPixelForValue(reference), bottom);
            ctx.stroke();
            ctx.restore();
          },
        },
      ],
    };
  };

  function drawAll() {
    Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, locale: "en" });
    Object.assign(Chart.defaults, { color: css("--muted"), borderColor: css("--rule") });
    Chart.defaults.font.family = css("--sans");
    Chart.defaults.plugins.legend.display = false;
    for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
      const data = JSON.parse(canvas.dataset.chart);
      if (data.kind === "intervals") canvas.parentNode.style.height = `${44 + 26 * data.series.length}px`;
      Chart.getChart(canvas)?.destroy();
      new Chart(canvas, { histogram, density, lines, intervals }[data.kind](data));
    }
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  drawAll();
})();
