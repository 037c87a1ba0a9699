package org.apache.nifi.processors.iceberg.testing;

import java.io.File;
import java.util.Map;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** Opens the corpus with none of the product's code. */
record CorpusFileIO(String originalPrefix, String currentPrefix) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
        String path = location.startsWith(originalPrefix)
                ? currentPrefix + location.substring(originalPrefix.length())
                : location;
        return new Relocated(location, Files.localInput(new File(path)));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("The corpus is read-only");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("The corpus is read-only");
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private record Relocated(String location, InputFile file) implements InputFile {
        @Override
        public long getLength() {
            return file.getLength();
        }

        @Override
        public SeekableInputStream newStream() {
            return file.newStream();
        }

        @Override
        public boolean exists() {
            return file.exists();
        }
    }
}
