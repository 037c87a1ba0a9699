package org.apache.nifi.processors.iceberg.read.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.protocol.TStruct;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Reads footers and page headers that are newer than parquet-java, whose generated classes refuse an encoding that they lack. */
final class ParquetThrift extends TCompactProtocol {
    /** Stands for ALP, as it is an encoding of levels and never of values. */
    static final Encoding ALP = Encoding.BIT_PACKED;

    private static final int ALP_NUMBER = 10;

    /** A field is named by the ids on the way to it, a byte for each. These are the encodings of both kinds of data page. */
    private static final Set<Long> VALUE_ENCODINGS = Set.of(0x05_02L, 0x08_04L);

    /** The encoding in the count of a column chunk's pages. */
    private static final long COUNTED_ENCODING = 0x04_01_03_0D_02L;

    private static final long ROW_GROUPS = 0x04L;

    private final InputStream input;
    private long path;

    /** What was left of the footer where its row groups begin. */
    private int beforeRowGroups;

    /** A footer without its row groups, which take many times their size in the heap, and so are parsed one at a time. */
    record Footer(FileMetaData metadata, byte[] encoded, int rowGroupsOffset) {
        void forEachRowGroup(IOConsumer<org.apache.parquet.format.RowGroup> action) throws IOException {
            try {
                ParquetThrift protocol = new ParquetThrift(
                        new ByteArrayInputStream(encoded, rowGroupsOffset, encoded.length), encoded.length);
                int count = protocol.readListBegin().size;
                protocol.path = ROW_GROUPS;
                for (int index = 0; index < count; index++) {
                    org.apache.parquet.format.RowGroup group = new org.apache.parquet.format.RowGroup();
                    group.read(protocol);
                    action.accept(group);
                }
            } catch (TException failure) {
                throw unreadable("its footer", failure);
            }
        }
    }

    private ParquetThrift(InputStream input, int mostBytes) throws TException {
        super(new TIOStreamTransport(
                TConfiguration.custom().setMaxMessageSize(mostBytes).build(), input));
        this.input = input;
    }

    static Footer footer(byte[] encoded) throws IOException {
        FileMetaData footer = new FileMetaData();
        int offset = encoded.length
                - read(footer, new ByteArrayInputStream(encoded), encoded.length, "its footer").beforeRowGroups;
        // The format says to read a logical type that is not known as its physical type.
        Objects.requireNonNull(footer.getSchema()).stream()
                .filter(element -> element.getLogicalType() != null
                        && element.getLogicalType().getSetField() == null)
                .forEach(SchemaElement::unsetLogicalType);
        return new Footer(footer, encoded, offset);
    }

    static PageHeader pageHeader(InputStream input) throws IOException {
        PageHeader header = new PageHeader();
        read(header, input, TConfiguration.DEFAULT_MAX_MESSAGE_SIZE, "a page header");
        return header;
    }

    /** Null if it is malformed, since the rows can be read without it. */
    static <T extends TBase<?, ?>> @Nullable T index(T struct, ByteArrayInputStream input) {
        try {
            struct.read(new TCompactProtocol(new TIOStreamTransport(
                    TConfiguration.custom()
                            .setMaxMessageSize(Math.max(1, input.available()))
                            .build(),
                    input)));
            return struct;
        } catch (TException | RuntimeException malformed) {
            return null;
        }
    }

    private static ParquetThrift read(TBase<?, ?> struct, InputStream input, int mostBytes, String what)
            throws IOException {
        try {
            ParquetThrift protocol = new ParquetThrift(input, mostBytes);
            struct.read(protocol);
            return protocol;
        } catch (TException failure) {
            throw unreadable(what, failure);
        }
    }

    private static IOException unreadable(String what, TException failure) {
        return new IOException(what + " cannot be read: " + failure.getMessage(), failure);
    }

    @Override
    public TList readListBegin() throws TException {
        if (path != ROW_GROUPS || !(input instanceof ByteArrayInputStream footer)) {
            return super.readListBegin();
        }
        beforeRowGroups = footer.available();
        TList groups = super.readListBegin();
        for (int group = 0; group < groups.size; group++) {
            TProtocolUtil.skip(this, groups.elemType);
        }
        return new TList(groups.elemType, 0);
    }

    @Override
    public TStruct readStructBegin() throws TException {
        path = Long.rotateLeft(path, Byte.SIZE);
        return super.readStructBegin();
    }

    @Override
    public void readStructEnd() throws TException {
        path = Long.rotateRight(path & ~0xFFL, Byte.SIZE);
        super.readStructEnd();
    }

    @Override
    public TField readFieldBegin() throws TException {
        TField field = super.readFieldBegin();
        path = (path & ~0xFFL) | (field.id & 0xFF);
        return field;
    }

    @Override
    public int readI32() throws TException {
        int value = super.readI32();
        return (value == ALP_NUMBER && VALUE_ENCODINGS.contains(path))
                        || (path == COUNTED_ENCODING && Encoding.findByValue(value) == null)
                ? ALP.getValue()
                : value;
    }
}
