package org.jmca.btl.verbs;

/** The C constants that we use, under their own names. A test compares each with the system's headers. */
final class Constants {
    static final int IBV_TRANSPORT_IB = 0;
    static final int IBV_ATOMIC_NONE = 0;
    static final int IBV_ATOMIC_GLOB = 2;
    static final int IBV_PORT_ACTIVE = 4;
    static final int IBV_LINK_LAYER_ETHERNET = 2;
    static final int IBV_QPF_GRH_REQUIRED = 1;
    static final int IBV_GID_TYPE_ROCE_V2 = 2;
    static final int IBV_MTU_256 = 1;

    static final int IBV_ACCESS_LOCAL_WRITE = 1;
    static final int IBV_ACCESS_REMOTE_WRITE = 2;
    static final int IBV_ACCESS_REMOTE_READ = 4;
    static final int IBV_ACCESS_REMOTE_ATOMIC = 8;

    static final int IBV_QPT_RC = 2;
    static final int IBV_QPT_UD = 4;
    static final int IBV_QPS_INIT = 1;
    static final int IBV_QPS_RTR = 2;
    static final int IBV_QPS_RTS = 3;

    static final int IBV_QP_STATE = 0x1;
    static final int IBV_QP_ACCESS_FLAGS = 0x8;
    static final int IBV_QP_PKEY_INDEX = 0x10;
    static final int IBV_QP_PORT = 0x20;
    static final int IBV_QP_QKEY = 0x40;
    static final int IBV_QP_AV = 0x80;
    static final int IBV_QP_PATH_MTU = 0x100;
    static final int IBV_QP_TIMEOUT = 0x200;
    static final int IBV_QP_RETRY_CNT = 0x400;
    static final int IBV_QP_RNR_RETRY = 0x800;
    static final int IBV_QP_RQ_PSN = 0x1000;
    static final int IBV_QP_MAX_QP_RD_ATOMIC = 0x2000;
    static final int IBV_QP_MIN_RNR_TIMER = 0x8000;
    static final int IBV_QP_SQ_PSN = 0x10000;
    static final int IBV_QP_MAX_DEST_RD_ATOMIC = 0x20000;
    static final int IBV_QP_DEST_QPN = 0x100000;

    static final int IBV_WR_RDMA_WRITE = 0;
    static final int IBV_WR_SEND = 2;
    static final int IBV_WR_SEND_WITH_IMM = 3;
    static final int IBV_WR_RDMA_READ = 4;
    static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    static final int IBV_SEND_SIGNALED = 2;
    static final int IBV_SEND_INLINE = 8;

    static final int IBV_WC_SUCCESS = 0;
    static final int IBV_WC_WR_FLUSH_ERR = 5;
    static final int IBV_WC_REM_INV_REQ_ERR = 9;
    static final int IBV_WC_REM_ACCESS_ERR = 10;
    static final int IBV_WC_REM_OP_ERR = 11;
    static final int IBV_WC_RETRY_EXC_ERR = 12;

    static final int IBV_EVENT_CQ_ERR = 0;
    static final int IBV_EVENT_QP_FATAL = 1;
    static final int IBV_EVENT_DEVICE_FATAL = 8;
    static final int IBV_EVENT_PORT_ERR = 10;
    static final int IBV_EVENT_SRQ_ERR = 14;

    static final int EPERM = 1;
    static final int ENOMEM = 12;
    static final int EINVAL = 22;
    static final int EFD_CLOEXEC = 0x80000;
    static final int EFD_NONBLOCK = 0x800;
    static final int POLLIN = 1;
    static final int RLIMIT_MEMLOCK = 8;

    private Constants() {}
}
