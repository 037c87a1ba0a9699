package org.apache.nifi.processors.iceberg.sql.function.text;

import static org.apache.nifi.processors.iceberg.sql.function.definition.FunctionDefinition.function;

import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.nifi.processors.iceberg.sql.expression.ValueErrors;
import org.apache.nifi.processors.iceberg.sql.function.definition.OperandKind;
import org.apache.nifi.processors.iceberg.sql.function.definition.ScalarFunction;

/** Digests and encodings of bytes. A string stands for its UTF-8. */
public final class EncodingFunctions {
    private EncodingFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                encoding(DigestUtils::md5Hex, "MD5"),
                encoding(DigestUtils::sha1Hex, "SHA1"),
                encoding(DigestUtils::sha256Hex, "SHA256"),
                encoding(HexFormat.of().withUpperCase()::formatHex, "HEX", "TO_HEX"),
                encoding(Base64.getEncoder()::encodeToString, "TO_BASE64", "BASE64"),
                decoding("hexadecimal", HexFormat.of()::parseHex, "UNHEX", "FROM_HEX"),
                decoding("Base64", Base64.getDecoder()::decode, "FROM_BASE64", "UNBASE64"));
    }

    private static ScalarFunction encoding(Function<byte[], String> encoder, String... names) {
        return function(names)
                .takes(OperandKind.BYTES)
                .returns(SqlTypeName.VARCHAR)
                .byRow(row -> {
                    byte[] bytes = row.bytes(0);
                    ValueErrors.checkLength(names[0], bytes.length);
                    return encoder.apply(bytes);
                });
    }

    private static ScalarFunction decoding(String encoding, Function<String, byte[]> decoder, String... names) {
        return function(names)
                .takes(OperandKind.TEXT)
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
