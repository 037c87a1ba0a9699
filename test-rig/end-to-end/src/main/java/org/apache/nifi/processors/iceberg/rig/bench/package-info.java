/** Times the packaged NAR in a real NiFi beside DuckDB, and checks that their results agree. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.bench;

import org.jspecify.annotations.NullMarked;
