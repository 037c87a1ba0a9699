package org.apache.nifi.processors.iceberg.sql.expression;

import static org.apache.nifi.processors.iceberg.sql.expression.Definition.function;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Digests and encodings of bytes. A string stands for its UTF-8. */
final class EncodingFunctions {
    private EncodingFunctions() {}

    static List<ScalarFunction> all() {
        return List.of(
                digest("MD5", "MD5"),
                digest("SHA1", "SHA-1"),
                digest("SHA256", "SHA-256"),
                encoding(HexFormat.of().withUpperCase()::formatHex, "HEX", "TO_HEX"),
                encoding(Base64.getEncoder()::encodeToString, "TO_BASE64", "BASE64"),
                decoding("hexadecimal", HexFormat.of()::parseHex, "UNHEX", "FROM_HEX"),
                decoding("Base64", Base64.getDecoder()::decode, "FROM_BASE64", "UNBASE64"));
    }

    private static ScalarFunction digest(String name, String algorithm) {
        return encoding(
                bytes -> {
                    try {
                        return HexFormat.of()
                                .formatHex(MessageDigest.getInstance(algorithm).digest(bytes));
                    } catch (NoSuchAlgorithmException missing) {
                        throw new IcebergReadException(ErrorKind.UNSUPPORTED, "This Java has no " + algorithm, missing);
                    }
                },
                name);
    }

    private static ScalarFunction encoding(Function<byte[], String> encoder, String... names) {
        return function(names).takes(Operand.BYTES).returns(SqlTypeName.VARCHAR).byRow(row -> {
            byte[] bytes = row.bytes(0);
            ValueErrors.checkLength(names[0], bytes.length);
            return encoder.apply(bytes);
        });
    }

    private static ScalarFunction decoding(String encoding, Function<String, byte[]> decoder, String... names) {
        return function(names)
                .takes(Operand.TEXT)
                .returns(SqlTypeName.VARBINARY)
                .byRow(row -> {
                    try {
                        return decoder.apply(row.text(0));
                    } catch (IllegalArgumentException invalid) {
                        throw ValueErrors.notA(row.text(0), encoding);
                    }
                });
    }
}
