// Reports a click on any chart. Streamlit's own selection events belong to one version of a chart,
// so they are lost during a redraw, and a second click on a point only deselects it.
export default function ({ setStateValue }) {
  const attachListener = ({ target }) => {
    const plot = target.closest(".js-plotly-plot");
    if (!plot?.on || plot.reportClick) return;
    plot.reportClick = ({ points: [point] }) => {
      if (!point || point.data.type === "heatmap") return;
      const { x, y, customdata, curveNumber, pointNumber } = point;
      window.sendChartClick({
        key: plot.closest(".stElementContainer").className.match(/st-key-(\S+)/)[1],
        point: { x, y, customdata, curve_number: curveNumber, point_index: pointNumber },
        time: Date.now(),
      });
    };
    plot.on("plotly_click", plot.reportClick);
  };
  if (!window.sendChartClick) {
    for (const type of ["mousedown", "touchstart"]) addEventListener(type, attachListener, true);
  }
  window.sendChartClick = (click) => setStateValue("click", click);
}
