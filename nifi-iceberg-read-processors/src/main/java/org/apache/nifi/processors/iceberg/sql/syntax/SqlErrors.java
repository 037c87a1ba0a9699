package org.apache.nifi.processors.iceberg.sql.syntax;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidatorException;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** Puts the failures of parsing and planning into words. */
public final class SqlErrors {
    private SqlErrors() {}

    public static IcebergReadException at(SqlParserPos position, String cause) {
        return at(position.getLineNum(), position.getColumnNum(), cause);
    }

    public static IcebergReadException at(int line, int column, String cause) {
        return IcebergReadException.configuration(position(line, column) + cause);
    }

    /** An error at a place in the text, in the form that passes through Calcite's validator. */
    public static CalciteContextException refusal(SqlParserPos position, String message) {
        return new CalciteContextException(
                "At line " + position.getLineNum() + ", column " + position.getColumnNum(),
                new SqlValidatorException(message, null),
                position.getLineNum(),
                position.getColumnNum(),
                position.getEndLineNum(),
                position.getEndColumnNum());
    }

    /** Calcite reports some queries that it cannot handle by a failed assertion. */
    public static <T> T explained(Supplier<T> step) {
        try {
            return step.get();
        } catch (StackOverflowError overflow) {
            throw QueryLimits.tooDeep();
        } catch (RuntimeException | AssertionError failure) {
            throw explain(failure);
        }
    }

    public static RuntimeException explain(Throwable failure) {
        for (Throwable link = failure; link != null; link = link.getCause()) {
            if (link instanceof IcebergReadException || link instanceof CancellationException) {
                return (RuntimeException) link;
            }
            if (link instanceof StackOverflowError) {
                return QueryLimits.tooDeep();
            }
            if (link instanceof CalciteContextException located) {
                Throwable cause = Objects.requireNonNullElse(link.getCause(), link);
                String where = located.getPosLine() > 0
                        ? position(located.getPosLine(), located.getPosColumn())
                        : "SQL error: ";
                return new IcebergReadException(ErrorKind.CONFIGURATION, where + cause.getMessage(), failure);
            }
        }
        ErrorKind kind = failure instanceof CalciteException ? ErrorKind.CONFIGURATION : ErrorKind.UNSUPPORTED;
        return new IcebergReadException(
                kind, "Cannot plan the SQL: " + Failures.explain(failure).getMessage(), failure);
    }

    private static String position(int line, int column) {
        return "SQL error at line " + line + ", column " + column + ": ";
    }
}
