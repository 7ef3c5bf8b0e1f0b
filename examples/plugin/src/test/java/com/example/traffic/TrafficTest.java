package com.example.traffic;

import org.jmca.component.Component;
import org.jmca.spi.btl.Transport;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.contract.TransportContract;

/** Inherits all the tests that a transport must pass. */
public class TrafficTest extends TransportContract {
    @Override
    protected Component<Transport> component() {
        return new TrafficComponent();
    }

    @Override
    protected TestJob job(int nPes) {
        return super.job(nPes).set("btl_traffic_file", "target/traffic.svg");
    }
}
