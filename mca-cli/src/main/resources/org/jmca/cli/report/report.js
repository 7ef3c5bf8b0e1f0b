const COMPUTING = "#d5dbe3";
const COLORS = {
    collective: "#d55e00", message: "#0072b2", await: "#e69f00", quiet: "#56b4e9",
    lock: "#cc79a7", mailbox: "#009e73", transfer: "#5d4a9c",
};
const INK = "#1d2430";
const LEFT = 60;
const TOP = 22;
const LABEL_HEIGHT = 14;

const element = id => document.getElementById(id);
const digits = value => String(Number(value.toPrecision(3)));

function time(nanos) {
    return nanos >= 1e9 ? digits(nanos / 1e9) + " s" : digits(nanos / 1e6) + " ms";
}

function size(bytes) {
    const unit = Math.min(5, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
    return digits(bytes / 1024 ** unit) + " " + ["B", "KiB", "MiB", "GiB", "TiB", "PiB"][unit];
}

/** Sizes a canvas for the screen's pixels, and returns its context. */
function prepare(canvas, width, height) {
    canvas.style.width = width + "px";
    canvas.style.height = height + "px";
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
}

function write(pen, text, x, y, align, color = INK) {
    pen.fillStyle = color;
    pen.textAlign = align;
    pen.fillText(text, x, y);
}

/** Every PE's number, or every second, fourth and so on, as there is room. */
function labelled(pitch, room) {
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(room / pitch)));
    return Array.from({length: Math.ceil(job.nPes / step)}, (_, i) => i * step);
}

function labelRows(pen, pitch) {
    for (const pe of labelled(pitch, LABEL_HEIGHT)) {
        write(pen, "PE " + pe, LEFT - 8, TOP + (pe + 0.5) * pitch, "right");
    }
}

/** Shows what describe says of the point under the mouse. */
function explain(canvas, describe) {
    const tip = element("tip");
    canvas.onmouseleave = () => tip.hidden = true;
    canvas.onmousemove = event => {
        const box = canvas.getBoundingClientRect();
        const x = event.clientX - box.left - LEFT;
        const y = event.clientY - box.top - TOP;
        tip.textContent = x < 0 || y < 0 ? "" : describe(x, y);
        tip.hidden = !tip.textContent;
        tip.style.left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20) + "px";
        tip.style.top = Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4) + "px";
    };
}

/** For each interval of a PE's, the activities in it with their shares. */
function intervalsOf(pe) {
    const intervals = new Map();
    for (let i = 0; i < pe.intervals.length; i += 3) {
        const [index, activity, thousandths] = pe.intervals.slice(i, i + 3);
        const covered = Math.min(pe.length, pe.until - index * pe.length) / pe.length;
        const parts = intervals.get(index) ?? [];
        parts.push({activity: job.activities[activity], share: Math.min(1, thousandths / 1000 / covered)});
        intervals.set(index, parts);
    }
    return intervals;
}

const rows = new Map(job.pes.map(pe => [pe.pe, {...pe, parts: intervalsOf(pe)}]));

function drawTimeAxis(pen, xOf, width) {
    const rough = (job.until - job.since) / Math.max(2, width / 110);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    for (let at = Math.ceil(job.since / step) * step; at <= job.until; at += step) {
        write(pen, at === 0 ? "0" : time(at), xOf(at), 8, "center");
        pen.fillRect(xOf(at), TOP - 6, 1, 4);
    }
}

/** A tall row stacks an interval's activities. A thin one shows their shares as the strength of their colors. */
function drawRow(pen, row, xOf, y, height) {
    pen.fillStyle = COMPUTING;
    pen.fillRect(xOf(row.since), y, xOf(row.until) - xOf(row.since), height);
    for (const [index, parts] of row.parts) {
        const x = xOf(Math.max(row.since, index * row.length));
        const width = xOf(Math.min(row.until, (index + 1) * row.length)) - x;
        let filled = 0;
        for (const {activity, share} of parts) {
            pen.fillStyle = COLORS[activity];
            if (height >= 8) {
                const part = Math.min(share, 1 - filled);
                filled += part;
                pen.fillRect(x, y + height * (1 - filled), width, height * part);
            } else {
                pen.globalAlpha = share;
                pen.fillRect(x, y, width, height);
                pen.globalAlpha = 1;
            }
        }
    }
}

function drawTimeline() {
    const canvas = element("timeline");
    const width = Math.max(200, element("lines").offsetWidth - LEFT - 30);
    const pitch = Math.max(job.nPes > 4096 ? 1 : 3, Math.min(30, Math.floor(640 / job.nPes)));
    const pen = prepare(canvas, LEFT + width + 30, TOP + pitch * job.nPes + 6);
    const span = Math.max(1, job.until - job.since);
    const xOf = nanos => LEFT + Math.round((nanos - job.since) / span * width);
    drawTimeAxis(pen, xOf, width);
    labelRows(pen, pitch);
    rows.forEach(row => drawRow(pen, row, xOf, TOP + row.pe * pitch, pitch - Math.floor(pitch / 8)));
    explain(canvas, (x, y) => {
        const row = rows.get(Math.floor(y / pitch));
        const at = job.since + x / width * span;
        if (!row || at < row.since || at > row.until) {
            return "";
        }
        const parts = row.parts.get(Math.floor(at / row.length)) ?? [];
        const computing = Math.max(0, parts.reduce((rest, part) => rest - part.share, 1));
        const lines = [{activity: "computing", share: computing}, ...parts]
            .map(part => `${part.activity} ${Math.round(100 * part.share)}%`);
        return [`PE ${row.pe} at ${time(at)}`, ...lines].join("\n");
    });
}

function drawLegend() {
    const used = new Set(job.pes.flatMap(pe => pe.intervals.filter((_, i) => i % 3 === 1)));
    for (const name of ["computing", ...job.activities.filter((_, i) => used.has(i))]) {
        const entry = element("legend").appendChild(document.createElement("span"));
        entry.appendChild(document.createElement("i")).style.background = COLORS[name] ?? COMPUTING;
        entry.append(name);
    }
}

/** The bytes from PE a to PE b, at the key a * nPes + b. What a PE gets comes from its peer. */
function trafficCells() {
    const cells = new Map();
    const add = (key, bytes) => bytes > 0 && cells.set(key, (cells.get(key) ?? 0) + bytes);
    for (const {pe, traffic} of job.pes) {
        for (let i = 0; i < traffic.length; i += 3) {
            add(pe * job.nPes + traffic[i], traffic[i + 1]);
            add(traffic[i] * job.nPes + pe, traffic[i + 2]);
        }
    }
    return cells;
}

function drawTraffic() {
    const canvas = element("traffic");
    const cells = trafficCells();
    const most = [...cells.values()].reduce((a, b) => Math.max(a, b), 0);
    canvas.style.display = most === 0 ? "none" : "";
    element("traffic-hint").textContent = most === 0
        ? "None was counted. Reductions and single accesses to mapped memory are left out."
        : `Bytes from the PE of a row to the PE of a column, without reductions. The darkest is ${size(most)}.`;
    const room = Math.min(800, element("lines").offsetWidth - LEFT - 20);
    const wide = Math.max(1, Math.min(84, Math.floor(room / job.nPes)));
    const tall = Math.min(wide, 36);
    const gap = wide >= 10 ? 1 : 0;
    const pen = prepare(canvas, LEFT + wide * job.nPes + 20, TOP + tall * job.nPes + 6);
    labelRows(pen, tall);
    for (const pe of labelled(wide, 32)) {
        write(pen, wide >= 48 ? "PE " + pe : pe, LEFT + (pe + 0.5) * wide, 10, "center");
    }
    pen.fillStyle = "#f2f4f7";
    pen.fillRect(LEFT, TOP, wide * job.nPes - gap, tall * job.nPes - gap);
    cells.forEach((bytes, key) => {
        const x = LEFT + key % job.nPes * wide;
        const y = TOP + Math.floor(key / job.nPes) * tall;
        const strength = Math.sqrt(bytes / most);
        pen.fillStyle = `hsl(207 75% ${86 - 58 * strength}%)`;
        pen.fillRect(x, y, wide - gap, tall - gap);
        if (wide >= 64) {
            write(pen, size(bytes), x + wide / 2, y + tall / 2, "center", strength > 0.6 ? "#fff" : INK);
        }
    });
    explain(canvas, (x, y) => {
        const from = Math.floor(y / tall);
        const to = Math.floor(x / wide);
        return Math.max(from, to) < job.nPes
            ? `PE ${from} to PE ${to}: ${size(cells.get(from * job.nPes + to) ?? 0)}`
            : "";
    });
}

/** Puts a bar behind each PE's share of computing. */
function drawShares() {
    element("pes").querySelectorAll("tbody tr").forEach((row, i) => {
        const percent = 100 * (1 - job.pes[i].waiting);
        row.cells[2].style.background = `linear-gradient(to right, ${COMPUTING} ${percent}%, transparent 0)`;
    });
}

function drawCharts() {
    drawTimeline();
    drawTraffic();
}

drawLegend();
drawShares();
drawCharts();
addEventListener("resize", drawCharts);
