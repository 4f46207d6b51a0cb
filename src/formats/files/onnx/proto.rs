//! The few fields of ONNX's protobuf schema that are read. Weights stay slices of the file.

use prost::Message;
use prost::bytes::Bytes;

use crate::error::{Result, refuse};
use crate::frameworks::onnx::nodes::{self, OnnxOperator, element_type};
use crate::tensor::{DType, Signature, Tensor, Word, by_width, memory, shape};

#[derive(Message)]
pub struct ModelProto {
    #[prost(message, optional, tag = "7")]
    pub graph: Option<GraphProto>,
    #[prost(message, repeated, tag = "8")]
    pub opset_import: Vec<OperatorSet>,
}

/// What a runtime needs of a model, left encoded so that no field of a node or a weight is lost.
#[derive(Message)]
pub struct RawModel {
    #[prost(int64, tag = "1")]
    pub ir_version: i64,
    #[prost(message, optional, tag = "7")]
    pub graph: Option<RawGraph>,
    #[prost(bytes = "bytes", repeated, tag = "8")]
    pub opset_import: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "25")]
    pub functions: Vec<Bytes>,
}

#[derive(Message)]
pub struct RawGraph {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub node: Vec<Bytes>,
    #[prost(bytes = "bytes", tag = "2")]
    pub name: Bytes,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    pub initializer: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "11")]
    pub input: Vec<Bytes>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
    #[prost(bytes = "bytes", repeated, tag = "15")]
    pub sparse_initializer: Vec<Bytes>,
}

#[derive(Message)]
pub struct OperatorSet {
    #[prost(string, tag = "1")]
    pub domain: String,
    #[prost(int64, tag = "2")]
    pub version: i64,
}

#[derive(Message)]
pub struct GraphProto {
    #[prost(message, repeated, tag = "1")]
    pub node: Vec<NodeProto>,
    #[prost(message, repeated, tag = "5")]
    pub initializer: Vec<TensorProto>,
    #[prost(message, repeated, tag = "11")]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "12")]
    pub output: Vec<ValueInfo>,
    #[prost(message, repeated, tag = "13")]
    pub value_info: Vec<ValueInfo>,
}

#[derive(Message)]
pub struct NodeProto {
    #[prost(string, repeated, tag = "1")]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = "2")]
    pub output: Vec<String>,
    #[prost(string, tag = "3")]
    pub name: String,
    #[prost(string, tag = "4")]
    pub op_type: String,
    #[prost(message, repeated, tag = "5")]
    pub attribute: Vec<AttributeProto>,
    #[prost(string, tag = "7")]
    pub domain: String,
    #[prost(message, repeated, tag = "9")]
    pub metadata: Vec<Property>,
}

#[derive(Message)]
pub struct Property {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

fn property<'p>(properties: &'p [Property], key: &str) -> Option<&'p str> {
    properties.iter().find(|property| property.key == key).map(|property| &property.value[..])
}

#[derive(Message)]
pub struct AttributeProto {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(float, tag = "2")]
    pub f: f32,
    #[prost(int64, tag = "3")]
    pub i: i64,
    #[prost(bytes = "bytes", tag = "4")]
    pub s: Bytes,
    #[prost(message, optional, boxed, tag = "5")]
    pub t: Option<Box<TensorProto>>,
    #[prost(message, optional, boxed, tag = "6")]
    pub g: Option<Box<GraphProto>>,
    #[prost(float, repeated, tag = "7")]
    pub floats: Vec<f32>,
    #[prost(int64, repeated, tag = "8")]
    pub ints: Vec<i64>,
    /// Which field holds the value: 1 for `f`, 2 for `i`, and so on in the order above.
    #[prost(int32, tag = "20")]
    pub kind: i32,
}

#[derive(Message)]
pub struct TensorProto {
    #[prost(int64, repeated, tag = "1")]
    pub dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    pub data_type: i32,
    #[prost(float, repeated, tag = "4")]
    pub float_data: Vec<f32>,
    #[prost(int32, repeated, tag = "5")]
    pub int32_data: Vec<i32>,
    #[prost(int64, repeated, tag = "7")]
    pub int64_data: Vec<i64>,
    #[prost(string, tag = "8")]
    pub name: String,
    #[prost(bytes = "bytes", tag = "9")]
    pub raw_data: Bytes,
    #[prost(double, repeated, tag = "10")]
    pub double_data: Vec<f64>,
    #[prost(uint64, repeated, tag = "11")]
    pub uint64_data: Vec<u64>,
    #[prost(message, repeated, tag = "13")]
    pub external_data: Vec<Property>,
    /// Set if the cells lie in a separate file.
    #[prost(bool, tag = "14")]
    pub external: bool,
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, optional, tag = "2")]
    pub r#type: Option<TypeProto>,
}

#[derive(Message)]
pub struct TypeProto {
    #[prost(message, optional, tag = "1")]
    pub tensor_type: Option<TensorType>,
}

#[derive(Message)]
pub struct TensorType {
    #[prost(int32, tag = "1")]
    pub elem_type: i32,
    #[prost(message, optional, tag = "2")]
    pub shape: Option<ShapeProto>,
}

#[derive(Message)]
pub struct ShapeProto {
    #[prost(message, repeated, tag = "1")]
    pub dim: Vec<DimensionProto>,
}

#[derive(Message)]
pub struct DimensionProto {
    #[prost(int64, optional, tag = "1")]
    pub value: Option<i64>,
    #[prost(string, tag = "2")]
    pub name: String,
}

pub fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

impl AttributeProto {
    pub fn read(&self) -> nodes::Attribute {
        use nodes::Attribute::{Numbers, Other, Text};
        // The earliest files record no type, so the field that is filled has to tell it.
        let filled = [self.f != 0.0, false, !self.s.is_empty(), self.t.is_some(), self.g.is_some()];
        let filled = filled.into_iter().chain([!self.floats.is_empty(), !self.ints.is_empty()]);
        let by_field =
            || (1..).zip(filled).find(|&(_, is_filled)| is_filled).map_or(2, |(kind, _)| kind);
        match if self.kind == 0 { by_field() } else { self.kind } {
            1 => Numbers(vec![self.f.into()]),
            2 => Numbers(vec![self.i.into()]),
            3 => Text(String::from_utf8_lossy(&self.s).into()),
            6 => Numbers(self.floats.iter().map(|&number| number.into()).collect()),
            7 => Numbers(self.ints.iter().map(|&number| number.into()).collect()),
            _ => Other,
        }
    }
}

impl NodeProto {
    pub fn attribute(&self, name: &str) -> Option<&AttributeProto> {
        self.attribute.iter().find(|attribute| attribute.name == name)
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name).map(|attribute| attribute.i)
    }

    /// None if no steps stand for it.
    pub fn operator(&self) -> Option<OnnxOperator> {
        OnnxOperator::named(&self.op_type)
            .filter(|own| own.is_standard() == is_standard(&self.domain))
    }

    /// An optional input is left out by an empty name.
    pub fn input(&self, position: usize) -> Option<&str> {
        self.input.get(position).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The modules that it is in, from the outermost, named as PyTorch names them. Its newer exporter
    /// lists them. The older one puts them in the node's name: `/layer1/layer1.0/conv1/Conv`.
    pub fn modules(&self) -> Vec<String> {
        const MAX_DEPTH: usize = 16;
        let mut modules: Vec<String> = vec![];
        if let Some(list) = property(&self.metadata, "pkg.torch.onnx.name_scopes") {
            modules.extend(
                list.split('\'')
                    .skip(1)
                    .step_by(2)
                    .filter(|name| !name.is_empty())
                    .take(MAX_DEPTH)
                    .map(String::from),
            );
        } else {
            let mut last = "";
            for part in self.name.split('/').filter(|part| !part.is_empty()).take(MAX_DEPTH) {
                // An item of a sequence repeats the sequence's name.
                let own =
                    part.strip_prefix(last).and_then(|rest| rest.strip_prefix('.')).unwrap_or(part);
                modules.push(modules.last().map_or(own.into(), |outer| format!("{outer}.{own}")));
                last = part;
            }
        }
        modules.pop();
        modules
    }

    /// Its name or, since exporters may leave that out, that of its result.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { self.output.first().unwrap_or(&self.op_type) } else { &self.name }
    }
}

impl TensorProto {
    /// The `location`, `offset` or `length` of cells that lie in a separate file.
    pub fn whereabouts(&self, key: &str) -> Option<&str> {
        property(&self.external_data, key)
    }

    /// The file that holds its cells, until that is attached.
    pub fn missing_file(&self) -> Option<&str> {
        self.external.then(|| self.whereabouts("location").unwrap_or_default())
    }

    pub fn signature(&self) -> Result<Signature> {
        let shape = shape::checked(self.dims.iter().map(|&size| size.into()))?;
        Ok(Signature::new(element_type(self.data_type.into())?, shape))
    }

    pub fn read(&self) -> Result<Tensor> {
        let of = self.signature()?;
        if self.external {
            refuse!("the tensor's cells lie in a separate data file");
        }
        if !self.raw_data.is_empty() {
            return Tensor::from_le_bytes(&of, &self.raw_data);
        }
        // Narrow types, 16-bit floats among them, keep their bits in the list of int32.
        let mut bits: Box<dyn ExactSizeIterator<Item = u64>> = match of.dtype {
            DType::Float32 => Box::new(self.float_data.iter().map(|cell| cell.to_bits().into())),
            DType::Float64 => Box::new(self.double_data.iter().map(|cell| cell.to_bits())),
            DType::Int64 => Box::new(self.int64_data.iter().map(|&cell| cell as u64)),
            DType::Uint32 | DType::Uint64 => Box::new(self.uint64_data.iter().copied()),
            DType::Bool => Box::new(self.int32_data.iter().map(|&cell| (cell != 0).into())),
            _ => Box::new(self.int32_data.iter().map(|&cell| cell as u64)),
        };
        if bits.len() != of.size() {
            refuse!("{of} takes {} cells, but the file holds {}", of.size(), bits.len());
        }
        by_width!(of.dtype, W => {
            let words = memory::collected(bits.as_mut().map(W::from_low_bits))?;
            Ok(Tensor::from_words(of.dtype, &of.shape, words))
        })
    }
}

impl ValueInfo {
    pub fn tensor_type(&self) -> Option<&TensorType> {
        self.r#type.as_ref()?.tensor_type.as_ref()
    }

    /// Only if the model records the type and every size.
    pub fn signature(&self) -> Option<Signature> {
        let recorded = self.tensor_type()?;
        let sizes = recorded.shape.as_ref()?.dim.iter().map(|dim| dim.value.map(i128::from));
        let shape = shape::checked(sizes.collect::<Option<Vec<_>>>()?).ok()?;
        Some(Signature::new(element_type(recorded.elem_type.into()).ok()?, shape))
    }
}
