// Numbers and names as people read them.

const significant = (value, digits = 3) => {
    const size = Math.abs(value);
    if (size === 0) return '0';
    if (size < 1e-4 || size >= 1e15) return value.toExponential(digits - 1);
    const decimals = Math.max(0, digits - 1 - Math.floor(Math.log10(size)));
    return decimals > 0 && size < 1000 ? value.toFixed(decimals) : grouped(value);
};

const grouped = (value) =>
    Math.round(value)
        .toString()
        .replace(/\B(?=(\d{3})+$)/g, ',');
const trimmed = (value) => String(Number(value.toPrecision(6)));
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
const percent = (share) => `${Number((100 * share).toPrecision(share < 0.1 ? 2 : 3))}%`;
const ratio = (value) => `${value < 0.1 ? significant(value, 2) : value.toFixed(2)}×`;
const plainNumber = (value) => (Number.isInteger(value) ? grouped(value) : significant(value));

// The unit among `units`, each a thousand times the last, that suits a value, and its factor.
function scaledUnit(value, units) {
    const power = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log10(Math.abs(value) || 1) / 3)));
    return {unit: units[power], factor: 1000 ** power};
}

function withUnit(value, units, digits) {
    const {unit, factor} = scaledUnit(value, units);
    return `${significant(value / factor, digits)} ${unit}`.trim();
}

const TIME_UNITS = ['µs', 'ms', 's'];
const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P'];
const duration = (microseconds) => withUnit(microseconds, TIME_UNITS, 4);

function byteSize(bytes) {
    const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
    return `${Number((bytes / 1024 ** power).toPrecision(3))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

// A value on an axis. Large powers of two and ten read better as such.
function axisValue(value) {
    const exponent = (base) => Math.round(Math.log(value) / Math.log(base));
    const base = typeof value === 'number' && value >= 2 ** 16 && [2, 10].find((b) => b ** exponent(b) === value);
    return base ? base + [...String(exponent(base))].map((digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[digit]).join('') : String(value);
}

const settingsText = (axes) =>
    Object.entries(axes)
        .map(([name, value]) => `${name}=${axisValue(value)}`)
        .join(' ');
const pointName = (record) => `${record.variant} ${settingsText(record.tune)}`.trim();
const fullName = (record) => [pointName(record), settingsText(record.problem)].filter(Boolean).join(' at ');

// SVG is XML, which cannot hold these.
const printable = (text) => String(text).replace(/[\u0000-\u0008\u000b-\u001f\ufffe\uffff]/g, '\ufffd');
