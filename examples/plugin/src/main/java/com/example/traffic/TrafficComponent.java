package com.example.traffic;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.Registrar;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;

/** btl/traffic: wraps the other transports, counts the bytes sent to each peer, and draws the job's matrix. */
public final class TrafficComponent implements Component<Transport> {
    private static final String PRESENT = "btl.traffic.present";
    private static final String RUN_ID = "btl.traffic.run";

    private Path file;
    private boolean direct;
    private Log log;
    private int myPe;
    private Rows rows;
    private CountingTransport transport;

    @Override
    public Framework<Transport> framework() {
        return Transport.FRAMEWORK;
    }

    @Override
    public String name() {
        return "traffic";
    }

    /** Above every bundled transport, since a component can wrap only those that rank lower. */
    @Override
    public int defaultPriority() {
        return 1000;
    }

    @Override
    public void register(Registrar registrar) {
        file = registrar
                .text("file", "traffic.svg")
                .jobWide()
                .map(name -> Path.of(name).toAbsolutePath())
                .declare("Where to draw the matrix. All PEs must share its directory.");
        direct = registrar
                .flag("direct", false)
                .jobWide()
                .declare("Lets shared memory and RDMA work as usual: faster, but their bytes are not counted.");
    }

    @Override
    public void open(Context context) {
        if (Files.isDirectory(file) || !Files.isDirectory(file.getParent()) || !Files.isWritable(file.getParent())) {
            throw new SetupException(
                    "cannot write " + file + "; set btl_traffic_file to a file in a writable directory");
        }
        Card card = context.get(Card.class);
        card.setTrait(PRESENT, "yes");
        if (card.myPe() == 0) {
            card.setDetail(RUN_ID, UUID.randomUUID().toString());
        }
    }

    @Override
    public Transport init(InitContext<Transport> context) throws Declined {
        JobMap map = context.get(JobMap.class);
        // Two PEs must agree on whether they map each other, so the wrapper serves on all of them or on none.
        for (int pe = 0; pe < map.nPes(); pe++) {
            if (map.trait(pe, PRESENT) == null) {
                context.log().warn("PE " + pe + " does not have this plugin, so no matrix is drawn");
                throw new Declined("PE " + pe + " does not have it");
            }
        }
        log = context.log();
        myPe = context.get(Job.class).myPe();
        rows = new Rows(file.resolveSibling(".traffic-" + map.detail(0, RUN_ID)), map.nPes());
        transport = new CountingTransport(context.wrapLower(), myPe, map.nPes(), direct);
        return transport;
    }

    @Override
    public void fini() {
        try {
            long[][] matrix = rows.add(myPe, transport.bytesSent());
            if (matrix != null) {
                Files.writeString(file, new Heatmap(matrix).toSvg());
                log.log(Log.INFO, "drew " + file);
            }
        } catch (IOException e) {
            log.warn("cannot draw " + file + ": " + e);
        }
    }
}
