package org.jmca.core.wireup;

import java.util.Map;
import java.util.TreeMap;
import org.jmca.spi.job.Card;
import org.jspecify.annotations.Nullable;

/** This PE's card, while components fill it in. */
public final class OwnCard implements Card {
    final Map<String, String> traits = new TreeMap<>();
    final Map<String, String> details = new TreeMap<>();
    private final int myPe;
    private final int nPes;
    private final boolean singleMachine;
    private final String host;

    public OwnCard(int myPe, int nPes, boolean singleMachine, @Nullable String pretendedHost) {
        this.myPe = myPe;
        this.nPes = nPes;
        this.singleMachine = singleMachine;
        this.host = pretendedHost != null ? pretendedHost : Machine.hostName();
        Machine.describe(traits);
    }

    @Override
    public int myPe() {
        return myPe;
    }

    @Override
    public int nPes() {
        return nPes;
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public boolean singleMachine() {
        return singleMachine;
    }

    @Override
    public void setTrait(String key, String value) {
        traits.put(key, value);
    }

    @Override
    public void setDetail(String key, String value) {
        details.put(key, value);
    }
}
