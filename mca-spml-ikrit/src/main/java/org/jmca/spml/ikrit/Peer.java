package org.jmca.spml.ikrit;

/**
 * The ways to one PE that is not mapped, which all its routes share.
 *
 * @param writer through the relay if there is one, else by RDMA if there are rails, else by message
 * @param reader by RDMA if there are rails, else by message
 * @param packedWriter by message, through the relay if there is one
 */
record Peer(
        int pe,
        Services services,
        Writer writer,
        Reader reader,
        MessageWriter packedWriter,
        MessageReader packedReader) {}
