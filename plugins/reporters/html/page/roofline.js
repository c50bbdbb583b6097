// Throughput against operations a byte, under the device's ceilings.

const intensity = (record) => record.metrics.flop_per_byte ?? record.metrics.gflop_per_s / record.metrics.gb_per_s;

// Plain FP32, and the lowest ceiling above the fastest point if that is higher. Tensor ceilings over a kernel that
// uses no tensor cores would only crowd the plot.
function computeCeilings(limits, fastest) {
    const all = Object.entries(limits.peak_gflop_per_s ?? {})
        .filter(([, rate]) => rate > 0)
        .sort((a, b) => a[1] - b[1]);
    const plain = all.find(([name]) => name === 'f32') ?? all[0];
    if (!plain || fastest <= plain[1]) return plain ? [plain] : [];
    const rate = (all.find(([, ceiling]) => ceiling >= fastest) ?? all.at(-1))[1];
    const names = all.filter(([, ceiling]) => ceiling === rate).map(([name]) => name);
    return rate === plain[1] ? [plain] : [plain, [names.join(', '), rate]];
}

function drawRoofline(canvas, section, records, ceilings) {
    const {theme} = canvas;
    const metric = describeMetric('gflop_per_s');
    const bandwidth = section.limits.peak_gb_per_s;
    const roof = ceilings.at(-1)[1];
    const from = Math.min(smallest(records.map(intensity)) / 2, ceilings[0][1] / bandwidth / 10);
    const to = Math.max(largest(records.map(intensity)) * 2, (roof / bandwidth) * 8);
    const lowest = Math.min(smallest(records.map(metric.of)), from * bandwidth) / 1.5;
    const height = Math.max(260, Math.min(340, canvas.width * 0.6));
    const {x, y, right} = drawFrame(
        canvas,
        {scale: logScale(from, to), tick: trimmed, title: 'FLOP a byte'},
        {
            scale: logScale(lowest, 1.6 * Math.max(roof, largest(records.map(metric.of)))),
            ...metricAxis({...metric, better: 0}, 5 * lowest),
        },
        height,
    );

    const label = {size: 11, fill: theme.faint};
    const stroke = {'stroke-width': 1.6, 'stroke-linecap': 'round'};
    const [x1, y1, x2, y2] = [x(from), y(from * bandwidth), x(roof / bandwidth), y(roof)];
    canvas.line(x1, y1, x2, y2, theme.ink, stroke);
    const turn = `translate(${(x1 + x2) / 2} ${(y1 + y2) / 2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
    canvas.text(0, -10, `memory ${grouped(bandwidth)} GB/s`, {...label, anchor: 'middle', more: {transform: turn}});
    for (const [name, rate] of ceilings) {
        canvas.line(x(rate / bandwidth), y(rate), right, y(rate), rate === roof ? theme.ink : theme.baseline, stroke);
        canvas.text(right, y(rate) - 9, `${name} ${metric.text(rate)}`, {...label, anchor: 'end'});
    }
    const styleOf = (name) => seriesStyle(section, theme, name);
    for (const record of records) {
        canvas.marker(
            x(intensity(record)),
            y(metric.of(record)),
            styleOf(record.variant),
            `${tooltip(record, metric)}\n${significant(intensity(record))} FLOP a byte`,
        );
    }
    return canvas.legend(height + 2, unique(records.map((record) => record.variant)).map(styleOf));
}

function rooflineCard({section, problem}) {
    const placed = (record) =>
        record.metrics.gflop_per_s > 0 && intensity(record) > 0 && Number.isFinite(intensity(record));
    const leaders = ({results}) =>
        [...groupBy(results.filter(placed), (record) => record.variant).values()].map(leader);
    // Problems that differ in intensity trace the roof together. Others would only pile up.
    const everywhere = section.problems.flatMap(leaders);
    const sweepsIntensity =
        section.problems.length > 2 &&
        everywhere.length <= 500 &&
        unique(everywhere.map(intensity)).length >= section.problems.length;
    const records = sweepsIntensity ? everywhere : leaders(problem);
    const ceilings = computeCeilings(section.limits, largest(records.map((record) => record.metrics.gflop_per_s)));
    if (records.length === 0 || ceilings.length === 0 || !(section.limits.peak_gb_per_s > 0)) return null;
    return plotCard({
        section,
        kind: 'roofline',
        title: 'Roofline',
        caption: caption(
            section,
            sweepsIntensity ? 'every problem' : problem.name,
            'theoretical ceilings, and the work that the config declares',
        ),
        draw: (canvas) => drawRoofline(canvas, section, records, ceilings),
    });
}
