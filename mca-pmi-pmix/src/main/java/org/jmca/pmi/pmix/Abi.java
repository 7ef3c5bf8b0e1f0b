package org.jmca.pmi.pmix;

/** The sizes, offsets and constants of {@code pmix_common.h} on 64-bit Linux. A test compares them with the header. */
final class Abi {
    static final int PROC_SIZE = 260;
    static final int PROC_NSPACE = 0;
    static final int PROC_RANK = 256;

    static final int VALUE_SIZE = 32;
    static final int VALUE_TYPE = 0;
    static final int VALUE_DATA = 8;

    static final int INFO_SIZE = 552;
    static final int INFO_KEY = 0;
    static final int INFO_VALUE = 520;

    static final int PMIX_SUCCESS = 0;
    static final int PMIX_ERR_TIMEOUT = -24;
    static final int PMIX_ERR_UNREACH = -25;
    static final int PMIX_ERR_LOST_CONNECTION = -61;
    static final int PMIX_ERR_LOST_CONNECTION_TO_SERVER = -101;
    static final int PMIX_EVENT_ACTION_COMPLETE = -334;
    static final int PMIX_RANK_WILDCARD = -2;

    static final short PMIX_BOOL = 1;
    static final short PMIX_STRING = 3;
    static final short PMIX_UINT32 = 14;
    static final byte PMIX_GLOBAL = 3;

    static final String PMIX_JOB_SIZE = "pmix.job.size";
    static final String PMIX_LOCAL_SIZE = "pmix.local.size";
    static final String PMIX_COLLECT_DATA = "pmix.collect";

    private Abi() {}
}
