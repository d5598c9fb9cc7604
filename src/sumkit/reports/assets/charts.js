// Draws each <canvas data-chart> from the numbers that charts.py put there, in the page's colors.
(() => {
  const css = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const color = (index) => css(`--series-${index % 8}`);
  const short = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
  const TICK_ROOM = { x: 50, y: 32 }; // pixels
  const NAME = { beside: 12, perLine: 34, lineHeight: 14 }; // Longer names go above their bars, in full.

  // Multiples of 1, 2 or 5 times a power of ten: as many as have room, and at least two.
  function roundTicks(scale) {
    const { min, max } = scale;
    const room = (scale.axis === "x" ? scale.maxWidth : scale.maxHeight) / TICK_ROOM[scale.axis];
    const power = 10 ** Math.floor(Math.log10((max - min) / Math.max(room, 2)));
    const choices = [20, 10, 5, 2, 1].map((factor) => {
      const [step, first] = [factor * power, Math.ceil(min / (factor * power) - 1e-9)];
      const length = Math.floor(max / step + 1e-9) - first + 1;
      return Array.from({ length }, (_, at) => ({ value: Number(((first + at) * step).toPrecision(12)) }));
    });
    const enough = choices.filter((ticks) => ticks.length > 1);
    scale.ticks = enough.findLast((ticks) => ticks.length <= room + 1) ?? enough[0] ?? scale.ticks;
  }

  const axis = (label, more) => ({
    type: "linear",
    title: { display: !!label, text: label },
    ticks: { maxRotation: 0, autoSkipPadding: 6 },
    afterBuildTicks: roundTicks,
    ...more,
  });
  const between = (edges) => ({ min: edges[0], max: edges.at(-1), offset: false, grid: { display: false } });
  const nameLines = (name) => name.match(new RegExp(`.{1,${NAME.perLine}}`, "gsu")) ?? [];
  const linesAbove = (series) =>
    series.some(({ name }) => name.length > NAME.beside) ? Math.max(...series.map(({ name }) => nameLines(name).length)) : 0;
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
    const drawn = [reference, ...series.flatMap(({ values }) => values)].filter((value) => value !== null);
    const [least, most] = drawn.length ? [Math.min(...drawn), Math.max(...drawn)] : [0, 1];
    const margin = (most - least) / 16 || 1;
    const above = linesAbove(series) > 0;
    const name = (_, index) => series[index].name;
    return {
      type: "bar",
      data: {
        labels: series.map((_, index) => String(index)),
        datasets: [
          { type: "line", data: means, showLine: false, pointRadius: 3, backgroundColor: colors, clip: false },
          { data: ranges, barThickness: 14, backgroundColor: colors.map((solid) => `${solid}55`) },
        ],
      },
      options: {
        indexAxis: "y",
        layout: { padding: { top: (linesAbove(series) * NAME.lineHeight) / 2 } },
        interaction: { mode: "index", axis: "y", intersect: false },
        scales: {
          x: axis(xLabel, { min: least - margin, max: most + margin }),
          y: { grid: { display: false }, ticks: { display: !above, autoSkip: false, color: css("--ink"), callback: name } },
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
          id: "names",
          afterDatasetsDraw({ ctx, chartArea: { left, width }, scales: { y } }) {
            if (!above) return;
            ctx.save();
            Object.assign(ctx, { fillStyle: css("--ink"), font: `12px ${css("--sans")}`, textBaseline: "bottom" });
            series.forEach(({ name }, index) =>
              nameLines(name).forEach((line, at, all) => {
                const bottom = y.getPixelForValue(index) - 8 - (all.length - 1 - at) * NAME.lineHeight;
                ctx.fillText(line, left + 3, bottom, width - 3);
              }),
            );
            ctx.restore();
          },
        },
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
      if (data.kind === "intervals") {
        const row = 26 + NAME.lineHeight * linesAbove(data.series);
        canvas.parentNode.style.height = `${18 + row * data.series.length + row}px`;
      }
      Chart.getChart(canvas)?.destroy();
      new Chart(canvas, { histogram, density, lines, intervals }[data.kind](data));
    }
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  drawAll();
})();
